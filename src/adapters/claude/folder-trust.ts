import { join } from "node:path";
import { ancestors, findCheckout } from "../../git/checkout.ts";
import { readText } from "../../os/files.ts";
import { type Env, isWithin, userHome } from "../../os/paths.ts";

/** Trust reaches down from a folder, but not into a repository. A worktree has its repository's. */
export function awaitsTrust(directory: string, env: Env): boolean {
  const { projects } = JSON.parse(readText(join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json")) ?? "{}");
  const checkout = findCheckout(directory);
  const above = ancestors(directory).filter((folder) => !checkout || isWithin(folder, checkout.root));
  return ![...above, checkout?.mainRoot ?? directory].some((folder) => projects?.[folder]?.hasTrustDialogAccepted);
}
