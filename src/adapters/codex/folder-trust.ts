import { existsSync } from "node:fs";
import { join } from "node:path";
import { findCheckout } from "../../git/checkout.ts";
import type { FolderTrust } from "../folder-trust.ts";
import { parseSettings, valueAt } from "../settings/syntax.ts";
import { codexHome } from "./reporting.ts";

const levelOf = (folder: string): string[] => ["projects", folder, "trust_level"];

export const folderTrust: FolderTrust = {
  file: (env) => join(codexHome(env), "config.toml"),
  empty: "",
  /** Codex asks about a repository that it does not know, and about any folder that is marked as untrusted. */
  state(text, directory) {
    const settings = parseSettings("TOML", Bun.TOML.parse, text);
    const checkout = findCheckout(directory);
    // A bare repository lends its worktrees nothing.
    const main = checkout && existsSync(join(checkout.mainRoot, ".git")) ? [checkout.mainRoot] : [];
    const folders = [directory, checkout?.root ?? directory, ...main];
    const level = folders.map((folder) => valueAt(settings, levelOf(folder))).find((found) => found !== undefined);
    if (level === undefined) return checkout ? "undecided" : "decided";
    return level === "trusted" ? "decided" : "restricted";
  },
  setting: (directory) => [levelOf(directory), "trusted"],
  syntax: async () => (await import("../settings/toml.ts")).toml,
};
