import type { LaunchRequest } from "../../launch/request.ts";
import { UserError } from "../../os/errors.ts";
import { replaceProcess } from "../../os/run.ts";
import { shellLine } from "../../os/shell.ts";
import { removeTree } from "../../worktrees/remove.ts";
import { RoomLink } from "../../worktrees/room-link.ts";
import { beyondYouth, type Mode, mayOfferForce, type Reason } from "../../worktrees/verdict.ts";
import type { Context } from "../context.ts";
import { keptLine, removedLines } from "../worktree/receipt.ts";
import { repositoryOf } from "../worktree/repository.ts";
import { choose } from "./choice.ts";
import { canceled, type Tree } from "./worktree.ts";

function judge({ path }: Tree, context: Context, mode: Mode, dryRun: boolean) {
  // The launch's repository. The tree's own `.git` is whatever its agents have left there.
  const repository = repositoryOf(context);
  const room = new RoomLink(repository);
  return { room, judged: removeTree(repository, path, { mode, room, dryRun }) };
}

/** What there is still to lose in a tree, or who needs it. */
async function reasonsToKeep(tree: Tree, context: Context): Promise<Reason[]> {
  const judged = await judge(tree, context, "automatic", true).judged;
  return judged.outcome === "kept" ? beyondYouth(judged.reasons) : [];
}

async function remove(tree: Tree, context: Context, mode: Mode): Promise<void> {
  const { room, judged: judging } = judge(tree, context, mode, false);
  const judged = await judging;
  if (judged.outcome === "kept") throw new UserError("failed", keptLine(judged), { fix: "see `rimz worktree list`" });
  await room.release(tree.path, judged.usage);
  context.out.note(removedLines(judged));
}

/** Asks what to do about a cohort that has worked in a tree and closed. `fresh` may follow the tree's removal. */
export async function settleClosed(
  tree: Tree,
  { spec, prompt }: LaunchRequest,
  context: Context,
): Promise<"resume" | "fresh"> {
  const said = `${spec} has worked in #${tree.lane} before`;
  if (!context.interactive) {
    const line = (flag: string) =>
      shellLine(["rimz", "agents", spec, "-w", tree.lane, flag, ...(prompt ? [prompt] : [])]);
    throw new UserError("failed", `${said}; nothing launched`, {
      fix: `pick its conversations up: ${line("--continue")}\nor start new ones: ${line("--fresh")}`,
    });
  }
  const isFinished = tree.owned && (await reasonsToKeep(tree, context)).length === 0;
  const choice = isFinished
    ? await choose(`${said}, and nothing there is left to land.`, ["remove", "fresh", "cancel"], "cancel")
    : await choose(`${said}.`, ["resume", "fresh", "cancel"], "resume");
  if (choice === undefined || choice === "cancel") throw canceled();
  if (choice === "remove") await remove(tree, context, "asked");
  return choice === "resume" ? choice : "fresh";
}

/** After a run whose pane has closed. The room itself sweeps a tree that holds nothing. */
export async function settleAfterRun(tree: Tree, context: Context): Promise<void> {
  // The room may have swept it meanwhile.
  const reasons = await reasonsToKeep(tree, context).catch(() => []);
  if (!mayOfferForce(reasons)) return;
  const question = `The worktree ${tree.lane}: ${reasons.map(({ text }) => text).join("; ")}.`;
  const choice = await choose(question, ["keep", "remove", "shell"], "keep");
  if (choice === "remove") await remove(tree, context, "forced");
  if (choice !== "shell") return;
  process.chdir(tree.path);
  // The run's exit code outlives the shell.
  replaceProcess(["/bin/sh", "-c", `"\${SHELL:-/bin/sh}"; exit ${Number(process.exitCode ?? 0)}`], context.env);
}
