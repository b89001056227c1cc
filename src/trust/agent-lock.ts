import { mkdirSync, rmdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../os/errors.ts";
import { ifPresent, makeDirectory } from "../os/files.ts";

/** A holder touches its lock more often than this, so an older one was left by a process that died. */
const ABANDONED_MS = 10_000;
const PATIENCE_MS = 2 * ABANDONED_MS;

/** Takes the lock that a running agent takes to rewrite its settings: a directory that exists while it is held. */
export async function takeLock(path: string): Promise<Disposable | undefined> {
  makeDirectory(dirname(path));
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await Bun.sleep(20)) {
    try {
      mkdirSync(path);
      return { [Symbol.dispose]: () => ifPresent(() => rmdirSync(path)) };
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
    const held = statSync(path, { throwIfNoEntry: false });
    if (held && Date.now() - held.mtimeMs > ABANDONED_MS) ifPresent(() => rmdirSync(path));
  }
  return undefined;
}
