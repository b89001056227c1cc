import { UserError } from "../os/errors.ts";
import { setLike, unknownKey } from "./complaints.ts";
import { type Config, declarationOf, keysUnder, valueIn } from "./keys.ts";
import { putValue, type Table, valueAt } from "./values.ts";

/** The value of a key, or all that is set in a table. The empty name is the whole configuration. */
export function lookUp(config: Config, name: string): unknown {
  const declared = declarationOf(name);
  if (declared) {
    const value = valueIn(config, name);
    if (value !== undefined) return value;
    throw new UserError("failed", `${name} is not set, and has no default`, { fix: setLike(name, declared) });
  }
  const names = keysUnder(name);
  if (names.length === 0) {
    const { message, fix } = unknownKey(name);
    throw new UserError("failed", message, { fix });
  }
  const all: Table = {};
  for (const key of names) if (config[key] !== undefined) putValue(all, key.split("."), config[key]);
  return name === "" ? all : (valueAt(all, name.split(".")) ?? {});
}
