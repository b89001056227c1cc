import type { LaunchRequest } from "../../launch/request.ts";
import { UserError } from "../../os/errors.ts";
import { connect } from "../connect.ts";
import type { Context } from "../context.ts";
import { conclude, launchLines } from "./receipt.ts";
import { obtainTree, type TreeFlags, wantsTree } from "./worktree.ts";

/** The launch of `rimz agents` and `rimz teams` alike. */
export async function startSessions(launch: LaunchRequest, flags: TreeFlags & { continue: boolean }, context: Context) {
  if (flags.fresh && typeof flags.worktree !== "string")
    throw new UserError("usage", "--fresh is for a worktree that has been worked in", { fix: "name it with -w NAME" });
  const client = connect(context);
  const answer = wantsTree(flags) ? await obtainTree(client, { launch, purpose: "session" }, flags, context) : null;
  const tree = answer ? ("tree" in answer ? answer.tree : answer.closed) : undefined;
  const receipt = await client.call("agents.launch", { ...launch, tree });
  conclude(receipt, context, (shown) => launchLines(shown, launch, context));
}
