import * as v from "valibot";
import { UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { badValue, setLike, unknownKey } from "./complaints.ts";
import { withValue } from "./edit.ts";
import { configFile } from "./files.ts";
import { declarationOf, type Key, keysUnder, valueIn } from "./keys.ts";
import { loadConfig } from "./load.ts";
import { exampleLine, placeOf } from "./places.ts";
import { type ConfigProblem, refuseErrors } from "./problem.ts";
import { LARGEST_FILE_KB, readSettings } from "./read.ts";
import { template } from "./template.ts";
import { tryToml } from "./values.ts";
import { whileLocked, writeSettings } from "./write.ts";

interface Change {
  value: unknown;
  /** The value that was in force, which may be the default. */
  was: unknown;
  /** What else is amiss in the settings, none of which stood in the way. */
  problems: ConfigProblem[];
}

/** Sets a key in its file, from a value as it was typed on a command line. */
export function setKey(name: string, typedValue: string, env: Env): Change {
  const value = validValue(name, typedValue);
  const place = placeOf(name);
  return whileLocked(env, () => {
    const file = configFile(place.file, env);
    const before = loadConfig(env);
    refuseErrors(before.problems.filter((problem) => problem.file === file));
    const text = withValue(readSettings(file) ?? template(place.file), place.path, value);
    if (text === undefined) {
      throw new UserError("failed", `cannot set ${name} in ${file} without disturbing the rest of it`, {
        fix: `edit the file, with a line like ${exampleLine(name)}`,
      });
    }
    if (Buffer.byteLength(text) > LARGEST_FILE_KB * 1024) {
      throw new UserError("failed", `${file} would grow past the limit of ${LARGEST_FILE_KB} KB`, {
        fix: "shorten it first",
      });
    }
    writeSettings(file, text);
    // Read again, because the edit may have moved the lines that the problems name.
    return { value, was: valueIn(before.config, name), problems: loadConfig(env).problems };
  });
}

function settable(name: string): Pick<Key, "kind" | "example"> {
  const declared = declarationOf(name);
  if (declared && !declared.kind.entry) return declared;
  const inside = declared ? [`${name}.NAME`] : name === "" ? [] : keysUnder(name);
  if (inside.length > 0) {
    throw new UserError("failed", `${name} is a table, not a key`, { fix: `set one of: ${inside.join(", ")}` });
  }
  const { message, fix } = unknownKey(name);
  throw new UserError("failed", message, { fix });
}

function validValue(name: string, typed: string): unknown {
  const declared = settable(name);
  const { kind } = declared;
  const document = kind.isText ? undefined : tryToml(`value = ${typed}`);
  const value = document && Object.keys(document).length === 1 ? document.value : typed;
  const result = v.safeParse(kind.schema, value);
  if (result.success) return result.output;
  throw new UserError("failed", badValue(name, declared, value).message, { fix: setLike(name, declared) });
}
