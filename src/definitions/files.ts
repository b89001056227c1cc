import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { LARGEST_FILE_KB, readSettings, withoutMark } from "../config/read.ts";
import { UserError } from "../os/errors.ts";
import { type Env, rimzHome } from "../os/paths.ts";
import { attempt, DefinitionError, orThrow } from "./problem.ts";

/** File times are coarse, so a file this young could change again and look the same. */
const SETTLED_MS = 2000;
const MOST_REMEMBERED = 4096;

/** The directory that holds `agents/`, `subagents/`, `teams/`, `traits/` and `skills/`. */
export function agentsHome(env: Env): string {
  const home = env.RIMZ_AGENTS_HOME || rimzHome(env);
  if (isAbsolute(home)) return home;
  throw new UserError("failed", `RIMZ_AGENTS_HOME is the relative path ${home}`, { fix: "set it to an absolute path" });
}

/** A file's text with LF line ends and no byte-order mark, or undefined where there is no such file. */
function readPlain(path: string): string | undefined {
  try {
    const text = readSettings(path);
    return text === undefined ? undefined : withoutMark(text).replace(/\r\n?/g, "\n");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const fix = error.message.includes(`${LARGEST_FILE_KB} KB`) ? "shorten it" : error.fix;
    throw new DefinitionError({ file: path, line: undefined }, error.message, fix);
  }
}

/** A reader that looks at a file each time, but reads and parses it only when it has changed. */
export function fileReader<Value>(parse: (text: string, path: string) => Value): (path: string) => Value | undefined {
  const remembered = new Map<string, { stamp: string; result: Value | DefinitionError | undefined }>();
  return (path) => {
    const stamp = stampOf(path);
    const known = remembered.get(path);
    if (known && known.stamp === stamp) return orThrow(known.result);
    const result = attempt(() => {
      const text = readPlain(path);
      return text === undefined ? undefined : parse(text, path);
    });
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    if (stamp) remembered.set(path, { stamp, result });
    return orThrow(result);
  };
}

export const readPlainText = fileReader((text) => text);

function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && Date.now() - stats.ctimeMs > SETTLED_MS ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : undefined;
  } catch {
    return undefined;
  }
}
