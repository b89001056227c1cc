import type { Env } from "../os/paths.ts";
import { presentCopies } from "./files.ts";
import { KEYS, type KeyName } from "./keys.ts";
import { exampleLine, KEY_FILES, type KeyFile, keysIn, tableOf } from "./places.ts";

const WIDTH = 98;

export const TEMPLATE_FILES = KEY_FILES.filter((file) => keysIn(file).length > 0);

export function missingFiles(env: Env): KeyFile[] {
  return TEMPLATE_FILES.filter((name) => presentCopies(name, env).length === 0);
}

/** A file that sets nothing. Its headers are live, so that removing one `#` is enough to set a key. */
export function template(file: KeyFile): string {
  const opening = comment(
    `${file}.toml for RimZ. To change a key, remove the # before it, or run \`rimz config set KEY VALUE\`. ` +
      "Each key shows its default, or an example where it has none.",
  );
  const tables = [...Map.groupBy(keysIn(file), tableOf)].sort(([a], [b]) => Number(a !== "") - Number(b !== ""));
  const sections = tables.map(([table, names]) => `${table && `[${table}]\n`}${names.map(templateEntry).join("\n\n")}`);
  return `${[opening, ...sections].join("\n\n")}\n`;
}

export function templateEntry(name: KeyName): string {
  const { help, kind } = KEYS[name];
  return `${comment(help)}\n${comment(`Takes ${kind.expected}.`)}\n# ${exampleLine(name)}`;
}

function comment(text: string): string {
  return Bun.wrapAnsi(text, WIDTH).replace(/^/gm, "## ");
}
