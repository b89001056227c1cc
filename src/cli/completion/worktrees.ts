import { DEFAULT_CONFIG } from "../../config/keys.ts";
import { tilde } from "../../os/paths.ts";
import { Repository } from "../../worktrees/repository.ts";
import type { Candidate } from "./shells.ts";
import type { Asker } from "./sources.ts";
import { directoryOf } from "./workspace.ts";

export function worktrees(asker: Asker): Candidate[] {
  // The settings only say where new trees go.
  const trees = new Repository(directoryOf(asker), asker.env, DEFAULT_CONFIG).trees();
  return trees.map(({ mark, path }) => ({ value: mark.name, help: tilde(path, asker.env) }));
}
