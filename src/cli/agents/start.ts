import type { LaunchRequest } from "../../launch/request.ts";
import { UserError } from "../../os/errors.ts";
import { connect } from "../connect.ts";
import type { Context } from "../context.ts";
import { conclude, launchLines, resumeLines } from "./receipt.ts";
import { obtainTree, type TreeFlags, wantsTree } from "./worktree.ts";

/** The launch of `rimz agents` and `rimz teams` alike. */
export async function startSessions(
  launch: LaunchRequest,
  flags: TreeFlags & { continue: boolean },
  context: Context,
): Promise<void> {
  if (flags.continue) return continueSessions(launch, flags.worktree, context);
  if (flags.fresh && typeof flags.worktree !== "string")
    throw new UserError("usage", "--fresh is for a worktree that has been worked in", { fix: "name it with -w NAME" });
  const client = connect(context);
  let answer = wantsTree(flags) ? await obtainTree(client, { launch, purpose: "session" }, flags, context) : null;
  if (answer && "closed" in answer) {
    const choice = await (await import("./leftovers.ts")).settleClosed(answer.closed, launch, context);
    if (choice === "resume") return continueSessions({ ...launch, args: [] }, answer.closed.lane, context);
    answer = await obtainTree(client, { launch, purpose: "session" }, { ...flags, fresh: true }, context);
  }
  const receipt = await client.call("agents.launch", {
    ...launch,
    tree: answer && "tree" in answer ? answer.tree : undefined,
  });
  conclude(receipt, context, (shown) => launchLines(shown, launch, context));
}

/** A bare `-w` means the current worktree, as no flag does. */
export async function continueSessions(launch: LaunchRequest, worktree: TreeFlags["worktree"], context: Context) {
  if (launch.args.length > 0)
    throw new UserError("usage", "--continue takes no arguments after `--`", { fix: "put them in a profile's `args`" });
  const request = { launch, worktree: worktree === true ? undefined : worktree };
  conclude(await connect(context).call("agents.continue", request), context, resumeLines);
}
