import type { Call } from "../rpc/method.ts";
import { method } from "../rpc/method.ts";
import type { Launcher } from "./launcher.ts";
import type { Prepared } from "./prepare.ts";
import { type Receipt, receiptOf } from "./receipt.ts";
import { LaunchRequest } from "./request.ts";
import { type TreeParts, TreeRequest, treeForRequest } from "./tree.ts";

export function launchMethods(parts: TreeParts & { launcher: Launcher }) {
  const { launcher, room, fleet } = parts;

  async function conclude(launches: Prepared[], { caller }: Call): Promise<Receipt> {
    const [{ running, takesFocus }] = launches as [Prepared];
    const pane = running && fleet.live.get(running.leader ?? running.members[0] ?? "")?.pane;
    if (pane !== undefined && takesFocus) await room.session.focus(pane).catch(() => {});
    return receiptOf(parts, launches, caller);
  }

  return {
    /** Null for a run whose room has to be opened first. */
    "agents.tree": method(TreeRequest, (request, call) =>
      request.purpose === "run" && !room.layout ? null : treeForRequest(parts, request, call),
    ),

    "agents.launch": method(LaunchRequest, async (request, call) =>
      conclude(await launcher.launch([request], call, "session"), call),
    ),
  };
}
