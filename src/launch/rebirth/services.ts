import * as v from "valibot";
import { decideOnce } from "../../rpc/calls.ts";
import { method } from "../../rpc/method.ts";
import type { Launcher, LauncherParts } from "../launcher.ts";
import { Losses, type LossParts } from "./losses.ts";
import { named } from "./plan.ts";
import { revive } from "./revive.ts";
import { Sketcher } from "./sketcher.ts";

export function rebirthServices(below: LauncherParts & LossParts & { launcher: Launcher }) {
  const { store, room, presence, launcher } = below;
  const losses = new Losses(below);
  const parts = { ...below, losses, sketcher: new Sketcher(below, losses) };
  launcher.launched.on(({ agents }) => {
    for (const agent of agents) losses.succeed(agent);
  });

  return {
    losses,
    methods: {
      /** Who awaits recovery, and how the last session ended. */
      "rebirth.offer": method(v.object({}), async () => {
        await presence.surveyDone();
        losses.retireReplaced();
        return { parked: losses.parked.map(named), death: room.record.death };
      }),

      "rebirth.revive": method(v.object({}), (_, call) => revive(parts, call)),

      /** Gives how many of them were parked. */
      "rebirth.decline": method(v.object({ agents: v.array(v.string()) }), ({ agents }, { id }) => {
        const decline = (): number => {
          const declined = losses.parked.filter((agent) => agents.includes(agent.id));
          losses.giveUp(declined, "its agent was not recovered");
          return declined.length;
        };
        return decideOnce(store, id, decline).decision;
      }),
    },
  };
}
