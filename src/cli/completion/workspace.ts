import { resolve } from "node:path";
import { userHome } from "../../os/paths.ts";
import { inheritedWorkspace, resolveWorkspace, type Workspace } from "../../room/workspace.ts";
import type { Asker } from "./sources.ts";

/** The directory that the line would act in. The shell has not expanded a `~` yet. */
export function directoryOf({ env, cwd, given: { root = "" } }: Asker): string {
  const expanded = root.replace(/^~(?=\/|$)/, () => userHome(env));
  return resolve(cwd, expanded);
}

export function workspaceOf(asker: Asker): Workspace {
  const inherited = asker.given.root ? undefined : inheritedWorkspace(asker.env);
  return inherited ?? resolveWorkspace(directoryOf(asker), asker.env);
}
