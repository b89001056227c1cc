import { errorCode, errorMessage, UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { checkText } from "./check.ts";
import { configFile } from "./files.ts";
import { saveBackup, type Written } from "./init.ts";
import { type Merged, mergeText } from "./merge.ts";
import type { KeyFile } from "./places.ts";
import type { ConfigProblem } from "./problem.ts";
import { LARGEST_FILE_KB, readSettings, withoutMark } from "./read.ts";
import { TEMPLATE_FILES, template } from "./template.ts";
import { tryToml } from "./values.ts";
import { whileLocked, writeSettings } from "./write.ts";

export type Refreshed = Written &
  (
    | { outcome: "wrote" | "current" }
    | ({ outcome: "merged" } & Omit<Merged, "text">)
    | { outcome: "refused"; problem: ConfigProblem }
  );

/** Merges each settings file with its template, or writes it. One that cannot be merged holds back no other. */
export function refreshFiles(env: Env): Refreshed[] {
  return whileLocked(env, () =>
    TEMPLATE_FILES.map((name) => {
      const file = configFile(name, env);
      try {
        return refresh(name, file);
      } catch (error) {
        if (!(error instanceof UserError) && !errorCode(error)) throw error;
        const fix = error instanceof UserError ? error.fix : "check its permissions, and the free space on its disk";
        return refused({ severity: "error", file, line: undefined, message: errorMessage(error), fix });
      }
    }),
  );
}

function refresh(name: KeyFile, file: string): Refreshed {
  const old = readSettings(file);
  if (old === undefined) {
    writeSettings(file, template(name));
    return { file, backup: undefined, outcome: "wrote" };
  }
  const [syntax] = tryToml(withoutMark(old)) ? [] : checkText(name, file, withoutMark(old)).problems;
  if (syntax) return refused(syntax);
  const merged = mergeText(name, old);
  if (!merged) {
    throw new UserError("failed", "cannot be merged without changing a setting", {
      fix: "mend what `rimz config get` complains of, then try again",
    });
  }
  const { text, ...changes } = merged;
  if (text === old) return { file, backup: undefined, outcome: "current" };
  if (Buffer.byteLength(text) > LARGEST_FILE_KB * 1024) {
    throw new UserError("failed", `would grow past the limit of ${LARGEST_FILE_KB} KB`, { fix: "shorten it first" });
  }
  const backup = saveBackup(file, text);
  writeSettings(file, text);
  return { file, backup, outcome: "merged", ...changes };
}

function refused(problem: ConfigProblem): Refreshed {
  return { file: problem.file, backup: undefined, outcome: "refused", problem };
}
