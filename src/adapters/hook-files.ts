import { errorCode } from "../os/errors.ts";
import { readText } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import type { Adapter } from "./adapter.ts";

/** Whether the agent's settings hold hooks of ours, of whatever build. A file that cannot be read holds none. */
export function hooksInstalled({ hooks }: Adapter, env: Env, file?: string): boolean {
  try {
    return hooks?.isPresent(readText(file ?? hooks.file(env)) ?? "") ?? false;
  } catch (error) {
    if (errorCode(error)) return false;
    throw error;
  }
}
