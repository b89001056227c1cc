import { isatty } from "node:tty";
import { describeProblem, loadConfig } from "../../config/load.ts";
import { parseDuration } from "../../os/duration.ts";
import { inheritedWorkspace, resolveWorkspace } from "../../room/workspace.ts";
import { schemas } from "../../server/features.ts";
import { collect } from "../../upkeep/gc/gc.ts";
import type { Order } from "../../upkeep/gc/scope.ts";
import { Removal } from "../../upkeep/removal.ts";
import { defineCommand, json, toggle, valued } from "../command.ts";
import type { Context } from "../context.ts";
import { sweepJson } from "./gc-json.ts";
import { sweepLines } from "./gc-report.ts";
import { ownRoom } from "./room.ts";

export const command = defineCommand({
  summary: "Remove the state and the worktrees that have outlived their use",
  details:
    "It keeps whatever is dirty, unlanded, in use or unknown, and never deletes a transcript or a message of a project that exists. " +
    "An open room runs it by itself once a day. It exits 0 whenever the sweep completes, problems or not.",
  flags: {
    olderThan: valued("DURATION", "The age at which runtime and temp files go (default: gc.older_than)"),
    dryRun: toggle("Only say what would happen"),
    all: toggle("Sweep every room's files, and rooms whose project has been gone for 30 days"),
    json,
  },
  examples: ["rimz gc --dry-run", "rimz gc --all --older-than 1d"],
  async run(flags, context) {
    const { out, env } = context;
    const order = orderOf(flags, context);
    const progress =
      isatty(2) && !out.isJson ? (await import("@clack/prompts")).spinner({ output: process.stderr }) : undefined;
    progress?.start("sweeping");
    const collected = await collect(order, (area) => progress?.message(`sweeping ${area}`)).finally(() =>
      progress?.clear(),
    );
    out.result(sweepJson(collected, order), () => sweepLines(collected, order, env));
  },
});

export function orderOf(
  flags: { olderThan?: string | undefined; dryRun: boolean; all: boolean },
  context: Context,
): Order {
  const { env, cwd, root, out } = context;
  const { config, problems } = loadConfig(env);
  const olderThanMs = parseDuration(flags.olderThan ?? config["gc.older_than"], "--older-than");
  const removal = new Removal(env, flags.dryRun);
  for (const problem of problems) if (problem.severity === "error") out.warn(describeProblem(problem), problem.fix);
  const workspace = (root === undefined ? inheritedWorkspace(env) : undefined) ?? resolveWorkspace(root ?? cwd, env);
  const room = ownRoom(workspace, removal);
  return { root: workspace.root, room, all: flags.all, olderThanMs, removal, schemas, config, env };
}
