import * as v from "valibot";
import { multiplexer } from "../mux/registry.ts";
import { thisBuild } from "../os/build.ts";
import { method } from "../rpc/method.ts";
import type { Room } from "./room.ts";

const Opening = v.object({
  mux: v.optional(v.string()),
  size: v.optional(v.object({ width: v.number(), height: v.number() })),
  display: v.optional(v.object({ color: v.boolean(), refreshMs: v.optional(v.number()) })),
});

/** `settled` resolves when what higher features add to a session, such as its sidebars, is in place. */
export function roomMethods(room: Room, settled: () => Promise<void>) {
  return {
    "room.open": method(Opening, async (opening, { caller }) => {
      const born = await room.open(caller.env, opening);
      await settled();
      const { server } = room.record;
      const name = room.layout?.sessionName ?? "";
      return { born, name, attach: multiplexer(server?.mux).attachArgv(name, caller.env, server) };
    }),
    /** What `rimz reload` asks. Calling it is what makes an older server give way. */
    "room.build": method(v.object({}), () => ({
      build: thisBuild,
      sidebars: [...room.panes.values()].filter((pane) => pane.sidebar && !pane.dead).length,
    })),
  };
}
