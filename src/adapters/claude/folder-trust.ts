import { join } from "node:path";
import { ancestors, findCheckout } from "../../git/checkout.ts";
import { isWithin, userHome } from "../../os/paths.ts";
import type { FolderTrust } from "../folder-trust.ts";
import { parseSettings, valueAt } from "../settings/syntax.ts";

const accepted = (folder: string): string[] => ["projects", folder, "hasTrustDialogAccepted"];

/** A folder that merely lies inside a repository stands for itself. */
function repositoryOf(directory: string): string {
  const checkout = findCheckout(directory);
  return checkout?.root === directory ? checkout.mainRoot : directory;
}

export const folderTrust: FolderTrust = {
  file: (env) => join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json"),
  empty: "{\n}\n",
  /** Trust reaches down from a folder, but not into a repository. A worktree has its repository's. */
  state(text, directory) {
    const settings = parseSettings("JSON", JSON.parse, text);
    const checkout = findCheckout(directory);
    const above = ancestors(directory).filter((folder) => !checkout || isWithin(folder, checkout.root));
    const folders = [...above, checkout?.mainRoot ?? directory];
    return folders.some((folder) => valueAt(settings, accepted(folder))) ? "decided" : "undecided";
  },
  setting: (directory) => [accepted(repositoryOf(directory)), true],
  lockSuffix: ".lock",
  syntax: async () => (await import("../settings/json.ts")).json,
};
