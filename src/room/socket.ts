import { dirname } from "node:path";
import { makePrivateDirectory } from "../os/files.ts";
import { type Env, runtimeRoot } from "../os/paths.ts";
import { socketPath } from "./paths.ts";

/** Makes the directories of a room's socket, refusing any that another user could reach, and gives its path. */
export function prepareSocket(state: string, env: Env): string {
  const path = socketPath(state, env);
  if (!env.XDG_RUNTIME_DIR) makePrivateDirectory(dirname(runtimeRoot(env)));
  makePrivateDirectory(runtimeRoot(env));
  makePrivateDirectory(dirname(path));
  return path;
}
