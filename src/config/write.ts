import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { writeFileSync } from "atomically";
import { UserError } from "../os/errors.ts";
import { ifPresent, makeDirectory } from "../os/files.ts";
import { takeLock } from "../os/lock.ts";
import { type Env, rimzHome } from "../os/paths.ts";

const LOCK_WAIT_MS = 10_000;

/** Runs a change to the settings files while no other process makes one. */
export function whileLocked<Result>(env: Env, change: () => Result): Result {
  makeDirectory(rimzHome(env));
  const path = join(rimzHome(env), "config.lock");
  using held = lock(path);
  if (!held)
    throw new UserError("failed", "another command is changing the settings", { fix: "let it finish, and try again" });
  return change();
}

function lock(path: string): Disposable | undefined {
  try {
    return takeLock(path, LOCK_WAIT_MS);
  } catch (cause) {
    throw new UserError("failed", `cannot lock ${path}`, {
      fix: "check that its directory is writable, or remove the file",
      cause,
    });
  }
}

/** Replaces a file in one step. A link stays a link, and the mode and owner stay as they are. */
export function writeSettings(path: string, content: string | Uint8Array, mode?: number): void {
  // A rename would replace a read-only file without complaint.
  ifPresent(() => accessSync(path, constants.W_OK));
  writeFileSync(path, content, { mode });
}
