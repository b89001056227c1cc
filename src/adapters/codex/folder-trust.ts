import { join } from "node:path";
import { findCheckout } from "../../git/checkout.ts";
import { readText } from "../../os/files.ts";
import type { Env } from "../../os/paths.ts";
import { codexHome } from "./reporting.ts";

interface Settings {
  projects?: Record<string, { trust_level?: string }>;
}

/** Codex asks about a repository that it does not know, and about any folder that is marked as untrusted. */
export function awaitsTrust(directory: string, env: Env): boolean {
  const { projects }: Settings = Bun.TOML.parse(readText(join(codexHome(env), "config.toml")) ?? "");
  const checkout = findCheckout(directory);
  const folders = checkout ? [directory, checkout.root, checkout.mainRoot] : [directory];
  const level = folders.map((folder) => projects?.[folder]?.trust_level).find(Boolean);
  return level === undefined ? checkout !== undefined : level !== "trusted";
}
