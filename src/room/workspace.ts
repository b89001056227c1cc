import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { ancestors, type Checkout, findCheckout } from "../git/checkout.ts";
import { UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import { type Env, userHome } from "../os/paths.ts";

export interface Workspace {
  id: string;
  root: string;
}

export interface Resolution extends Workspace {
  rootClass: "repo" | "marker" | "directory";
  checkout: Checkout | undefined;
}

const MARKERS = [".rimz/config.toml", "package.json", "Cargo.toml", "pyproject.toml", "go.mod"];

export function workspaceId(root: string): string {
  return `ws_${Bun.SHA256.hash(root, "hex").slice(0, 24)}`;
}

/** The real path of a directory that the user named. */
export function existingDirectory(path: string): string {
  const real = ifPresent(() => realpathSync(path));
  if (real !== undefined && statSync(real).isDirectory()) return real;
  throw new UserError("failed", `${path} is not a directory`, { fix: "check the path, or create the directory first" });
}

/** The room that a directory belongs to. All worktrees of a repository share one. */
export function resolveWorkspace(path: string, env: Env): Resolution {
  const directory = existingDirectory(path);
  const checkout = findCheckout(directory);
  if (checkout) return { id: workspaceId(checkout.mainRoot), root: checkout.mainRoot, rootClass: "repo", checkout };
  // The home's `.rimz/config.toml` is the machine's settings, and would pull every plain directory into one room.
  const isProject = (candidate: string): boolean =>
    MARKERS.slice(candidate === userHome(env) ? 1 : 0).some((marker) => existsSync(join(candidate, marker)));
  const marked = ancestors(directory).find(isProject);
  const root = marked ?? directory;
  return { id: workspaceId(root), root, rootClass: marked ? "marker" : "directory", checkout: undefined };
}

/** The room of the pane that a process runs in, wherever it has changed directory to. */
export function inheritedWorkspace({ RIMZ_WORKSPACE_ID: id, RIMZ_PROJECT_ROOT: root }: Env): Workspace | undefined {
  return id && root && id === workspaceId(root) ? { id, root } : undefined;
}
