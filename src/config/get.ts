import { UserError } from "../os/errors.ts";
import { unknownKey } from "./complaints.ts";
import { type Config, isKeyName, KEYS, keysUnder } from "./keys.ts";
import { putValue, type Table, valueAt } from "./values.ts";

/** The value of a key, or all that is set in a table. The empty name is the whole configuration. */
export function lookUp(config: Config, name: string): unknown {
  if (isKeyName(name)) {
    if (config[name] !== undefined) return config[name];
    throw new UserError("failed", `${name} is not set, and has no default`, {
      fix: `set it like this: rimz config set ${name} ${KEYS[name].example}`,
    });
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
