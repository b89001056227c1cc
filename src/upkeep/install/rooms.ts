import { rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../os/errors.ts";
import { type Env, runtimeRoot, tilde } from "../../os/paths.ts";
import { listRooms } from "../../room/listing.ts";
import { knownRooms } from "../../room/record.ts";
import { plural } from "../../term/format.ts";
import type { Removal } from "../removal.ts";
import { tearDown } from "../teardown.ts";
import type { Item, Step } from "./step.ts";

/** Ending the last room of a tmux server is also what takes our hooks, keys and options out of it. */
export const rooms: Step = async ({ env, removal }) => {
  const known = await listRooms(knownRooms(removal.home), env);
  const items = known
    .filter(({ running }) => running)
    .map(
      ({ state, sessionName, record }): Item => ({
        remove: `the running room ${sessionName} (${tilde(record.root, env)}), with all that runs in its panes`,
        run: () => endRoom(state, removal),
      }),
    );
  if (known.length === 0) return items;
  // A stopped room can still have a server, or what a killed one left in tmux.
  const stopped = known.filter(({ running }) => !running);
  const run = async (): Promise<void> => {
    for (const { state } of stopped) await endRoom(state, removal);
    leaveRuntime(env);
  };
  return [...items, { remove: `the runtime files of ${plural(known.length, "room")}`, run }];
};

async function endRoom(state: string, removal: Removal): Promise<void> {
  const { survivors } = await tearDown(state, removal);
  if (survivors.length === 0) return;
  throw new UserError("failed", `processes of its panes would not end: ${survivors.join(", ")}`, {
    fix: "end them yourself",
  });
}

function leaveRuntime(env: Env): void {
  const root = runtimeRoot(env);
  try {
    for (const directory of [join(root, "ws"), root, ...(env.XDG_RUNTIME_DIR ? [] : [dirname(root)])])
      rmdirSync(directory);
  } catch {
    // It is not there, or another RimZ home has rooms in it.
  }
}
