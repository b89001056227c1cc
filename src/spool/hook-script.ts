import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import { makeDirectory, readText } from "../os/files.ts";
import script from "./hook.sh" with { type: "text" };

/** Puts this build's hook script where the installed hook commands look for it. */
export function installHookScript(home: string): void {
  const path = join(home, "bin", "hook");
  if (readText(path) === script) return;
  makeDirectory(dirname(path));
  writeFileSync(path, script, { mode: 0o600 });
}
