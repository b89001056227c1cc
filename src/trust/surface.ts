import { isTable, type Table, tomlValue } from "../config/values.ts";

/**
 * What a grant covers. Every field counts, known or not, so that a table which a later version learns to run was
 * either seen by the user or is not trusted.
 */
export interface Surface {
  data: Table;
  /** The text of each prompt file, by its name as written. Null for one that cannot be used. */
  prompts: ReadonlyMap<string, string | null>;
}

export function surfaceHash({ data, prompts }: Surface): string {
  return `sha256:${Bun.SHA256.hash(canonical([data, Object.fromEntries(prompts)]), "hex")}`;
}

/** One text for each value, whatever the order of its keys. Unlike JSON, it tells a date from a string. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isTable(value)) return value === null || typeof value === "string" ? JSON.stringify(value) : tomlValue(value);
  const fields = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${fields.join(",")}}`;
}
