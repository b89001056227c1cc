import { describeProblem, loadConfig } from "../../config/load.ts";
import { existingDirectory } from "../../room/workspace.ts";
import { Repository } from "../../worktrees/repository.ts";
import type { Context } from "../context.ts";

/** That of `--root`, else of the current directory, whichever room's pane this is. */
export function repositoryOf({ root, cwd, env, out }: Context): Repository {
  const { config, problems } = loadConfig(env);
  for (const problem of problems) if (problem.severity === "error") out.warn(describeProblem(problem), problem.fix);
  return new Repository(existingDirectory(root ?? cwd), env, config);
}
