import { realpathSync } from "node:fs";
import { join } from "node:path";
import { configDirectories } from "../config/files.ts";
import { clip } from "../config/values.ts";
import { UserError } from "../os/errors.ts";
import { type Env, userHome } from "../os/paths.ts";
import { type ConfigFile, configError, readConfigFile } from "./config-file.ts";
import { PROMPT_FILE_FIX, type PromptFile, promptNames, readPromptFile } from "./prompt-files.ts";
import { type Grant, grants } from "./records.ts";
import { type Surface, surfaceHash } from "./surface.ts";

const MOST_PROMPT_FILES = 64;

/** One reading of a project's config. `data` is there in every state, and may be acted on only while `trusted`. */
export interface Project extends ConfigFile {
  state: "no_config" | "untrusted" | "trusted" | "stale";
  root: string;
  /** By the name written in the config. A launch takes their text from here, through `promptText`. */
  prompts: ReadonlyMap<string, PromptFile>;
  hash: string | undefined;
  grant: Grant | undefined;
}

/** Reads and hashes afresh. `root` is the room's, so that all worktrees follow the main checkout's config. */
export function readProject(root: string, env: Env): Project {
  const path = join(root, ".rimz/config.toml");
  const file = holdsMachineConfig(root, env) ? undefined : readConfigFile(path, root);
  const grant = grants.read(root, env);
  if (!file) return { state: "no_config", root, path, text: "", data: {}, prompts: new Map(), hash: undefined, grant };

  const names = promptNames(file.data);
  if (names.length > MOST_PROMPT_FILES) {
    throw configError(file, [], `names more than ${MOST_PROMPT_FILES} prompt files`, "join some of them into one");
  }
  const prompts = new Map(names.map((name) => [name, readPromptFile(name, path, root)]));
  const hash = surfaceHash(surfaceOf({ ...file, prompts }));
  const state = grant === undefined ? "untrusted" : grant.hash === hash ? "trusted" : "stale";
  return { ...file, state, root, prompts, hash, grant };
}

export function surfaceOf({ data, prompts }: Pick<Project, "data" | "prompts">): Surface {
  return { data, prompts: new Map([...prompts].map(([name, { text }]) => [name, text])) };
}

/** Refuses unless the config is trusted. `what` names the part of it that was about to be used. */
export function requireTrust({ state, path }: Project, what: string): void {
  if (state === "trusted") return;
  const why = state === "stale" ? "has changed since you trusted it" : "is not trusted";
  throw new UserError("failed", `${what} comes from ${path}, which ${why}`, {
    fix: "review it with `rimz trust`, then run `rimz trust grant`",
  });
}

/** The very text that was hashed. Reading the file again would let in whatever was written since the check. */
export function promptText(project: Project, name: string): string {
  const file = project.prompts.get(name);
  if (!file) throw new Error(`${name} is not a prompt file of ${project.path}`);
  if (file.text !== null) return file.text;
  throw configError(project, [], `prompt file ${clip(name)}: ${file.problem}`, PROMPT_FILE_FIX);
}

/** In a room on the home directory, `.rimz/config.toml` is the machine's own. */
function holdsMachineConfig(root: string, env: Env): boolean {
  const real = (path: string): string => {
    try {
      return realpathSync(path);
    } catch {
      return path;
    }
  };
  return [join(userHome(env), ".rimz"), ...configDirectories(env)].map(real).includes(real(join(root, ".rimz")));
}
