import { watch } from "node:fs";
import { ifPresent } from "./files.ts";

export interface Watch {
  close(): void;
}

/**
 * Calls back on each change to a file or in a directory; undefined where there is nothing to watch yet.
 * Bun drops a change that comes within about 2 ms of another, so each burst ends with one more call, without a name.
 */
export function watchPath(path: string, changed: (name: string | undefined) => void): Watch | undefined {
  let again: Timer | undefined;
  const watcher = ifPresent(() =>
    watch(path, (_, name) => {
      clearTimeout(again);
      again = setTimeout(() => changed(undefined), 3);
      changed(name ?? undefined);
    }),
  );
  watcher?.on("error", () => watcher.close());
  return (
    watcher && {
      close() {
        clearTimeout(again);
        watcher.close();
      },
    }
  );
}
