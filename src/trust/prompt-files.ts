import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { LARGEST_FILE_KB, readSettings, withoutMark } from "../config/read.ts";
import { isTable } from "../config/values.ts";
import { errorCode, UserError } from "../os/errors.ts";
import { isWithin } from "../os/paths.ts";

export type PromptFile = { path: string; text: string } | { path: string; text: null; problem: string };

export const PROMPT_FILE_FIX = `name a UTF-8 text file of at most ${LARGEST_FILE_KB} KB inside the project, relative to .rimz/`;

const NAMES_A_PROMPT = /(^|-)(prompt|consensus)-files?$/;

/** The prompt files that a config names, in any table, each once. */
export function promptNames(data: unknown): string[] {
  const under = (value: unknown, isPrompt: boolean): string[] => {
    if (typeof value === "string") return isPrompt ? [value] : [];
    if (Array.isArray(value)) return value.flatMap((item) => under(item, isPrompt));
    return isTable(value) ? Object.entries(value).flatMap(([key, item]) => under(item, NAMES_A_PROMPT.test(key))) : [];
  };
  return [...new Set(under(data, false))];
}

/** A file that cannot be used is no error here, so that it fails only the definitions which name it. */
export function readPromptFile(name: string, config: string, root: string): PromptFile {
  const path = resolve(dirname(config), name);
  const unusable = (problem: string): PromptFile => ({ path, text: null, problem });
  try {
    const real = realpathSync(path);
    if (leavesProject(real, root)) return unusable("outside the project");
    const text = readSettings(real);
    return text === undefined ? unusable("no such file") : { path, text: plainText(text) };
  } catch (error) {
    if (error instanceof UserError) return unusable(error.message);
    return unusable(errorCode(error) === "ENOENT" ? "no such file" : `cannot be read (${errorCode(error)})`);
  }
}

/** A config and its prompts are read, and shown, before any grant: a stranger's must not reach the user's other files. */
export function leavesProject(path: string, root: string): boolean {
  try {
    return !isWithin(realpathSync(path), realpathSync(root));
  } catch {
    // What cannot be resolved cannot be read either, and the reader says why.
    return false;
  }
}

/** The same text on every machine, whatever Git or an editor did to its line ends. */
export function plainText(text: string): string {
  return withoutMark(text).replaceAll("\r\n", "\n");
}
