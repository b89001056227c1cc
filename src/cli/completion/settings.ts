import { declarationOf, KEY_NAMES, KEYS } from "../../config/keys.ts";
import type { Candidate } from "./shells.ts";
import type { Asker } from "./sources.ts";

export async function keys({ env, typed }: Asker): Promise<Candidate[]> {
  const table = KEY_NAMES.find((name) => KEYS[name].kind.entry && typed.startsWith(`${name}.`));
  if (!table) return KEY_NAMES.map((name) => ({ value: name, help: KEYS[name].help }));
  const { loadConfig } = await import("../../config/load.ts");
  const entries = Object.entries(loadConfig(env).config[table] ?? {});
  return entries.map(([entry, value]) => ({ value: `${table}.${entry}`, help: String(value) }));
}

export function values({ given }: Asker): Candidate[] {
  return declarationOf(given.key ?? "")?.kind.choices?.map((value) => ({ value })) ?? [];
}
