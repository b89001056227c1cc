import { rmdirSync } from "node:fs";
import { adapters } from "../adapters/registry.ts";
import { listDirectory, removeFile } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { libraryLinks } from "./skills.ts";

/** The agents' skill folders that hold links into our library. */
export function linkedSkillRoots(env: Env): string[] {
  const roots = new Set(adapters.flatMap(({ shaping }) => shaping.skills?.root(env) ?? []));
  return [...roots].filter((root) => libraryLinks(root, env).length > 0);
}

export function unlinkSkills(root: string, env: Env): void {
  for (const link of libraryLinks(root, env)) removeFile(link);
  try {
    if (listDirectory(root).length === 0) rmdirSync(root);
  } catch {
    // The folder is a link of the user's.
  }
}
