import { awaitsTrust } from "../adapters/folder-trust.ts";
import { loadConfig } from "../config/load.ts";
import { Catalogue } from "../definitions/catalogue.ts";
import type { Env } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import { projectEnv } from "../trust/env.ts";
import { readProject } from "../trust/project.ts";
import { refuseUnattended, wantsEmpty } from "./check.ts";
import { planSeats } from "./plan.ts";
import type { LaunchRequest } from "./request.ts";
import { agentsOf } from "./seat.ts";
import { untrusted } from "./vet.ts";

/** The refusals of a run that need no room, so that none is opened for nothing. */
export function preflightRun(request: LaunchRequest, root: string, cwd: string, env: Env): void {
  const { columns } = planSeats(request, {
    catalogue: new Catalogue(env, root, loadConfig(env).config),
    namespace: "agents",
    // A room puts our own program on the PATH of its panes.
    isInstalled: (program) => program === "rimz" || findProgram(program, env, cwd) !== undefined,
  });
  refuseUnattended(columns.flat(), request, cwd, env);
  for (const seat of agentsOf(columns)) {
    const { kind } = seat.adapter;
    const project = readProject(root, env);
    const variables = { ...env, ...(project && projectEnv(project, kind)) };
    if (!wantsEmpty(seat, request) && awaitsTrust(kind, cwd, variables)) throw untrusted(seat, cwd, env, "run");
  }
}
