import { loadConfig } from "../../src/config/load.ts";
import { Catalogue } from "../../src/definitions/catalogue.ts";
import type { LaunchSettings, Overrides } from "../../src/definitions/settings.ts";
import type { Sandbox } from "./sandbox.ts";

/** A definition's file. Its header starts on line 2. */
export const markdown = (header: string, body = ""): string => `---\n${header}\n---\n${body}\n`;

/** Writes files by their paths in RimZ's home. */
export function define(sandbox: Sandbox, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) sandbox.write(`.rimz/${path}`, text);
}

export function catalogueOf({ env, project }: Sandbox): Catalogue {
  return new Catalogue(env, project, loadConfig(env).config);
}

export function settingsOf(sandbox: Sandbox, word: string, overrides?: Overrides): LaunchSettings {
  const cell = catalogueOf(sandbox).cell(word, overrides);
  if (cell?.type !== "agent") throw new Error(`${word} is no agent`);
  return cell.settings;
}
