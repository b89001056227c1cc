import type { Group } from "../command.ts";
import { locate, type Position, spellings, verbsOf } from "./position.ts";
import { type Candidate, isTypable } from "./shells.ts";
import { type Asker, sourceFor } from "./sources.ts";

/** Paths are left to the shell, which knows how its user likes them completed. */
export type Suggestion = "files" | "directories" | Candidate[];

/** What could stand in place of the last of `words`. */
export async function suggest(
  root: Group,
  words: readonly string[],
  caller: Pick<Asker, "env" | "cwd">,
): Promise<Suggestion> {
  const typed = words.at(-1) ?? "";
  const position = await locate(root, words.slice(0, -1), typed);
  if (!position) return [];
  const { group, given, prefix } = position;
  const [verbs, values] = await Promise.all([
    group ? verbsOf(group, typed) : [],
    // A broken file or a missing room costs its own candidates only.
    valuesAt(position, { ...caller, given, typed: typed.slice(prefix.length) }).catch(() => []),
  ]);
  if (typeof values === "string") return values;
  const candidates = [
    ...verbs.flatMap(([value, { hidden, summary }]) => (hidden ? [] : { value, help: summary })),
    ...openFlags(position),
    ...values.map(({ value, help }) => ({ value: prefix + value, help })),
  ];
  const fitting = candidates.filter((candidate) => candidate.value.startsWith(typed) && isTypable(candidate));
  return [...Map.groupBy(fitting, ({ value }) => value).values()].flatMap((same) => same.slice(0, 1));
}

/** Without those that are given already, or that one given rules out. */
function openFlags({ flags, given }: Position): Candidate[] {
  const ruledOut = flags.flatMap(([key, { excludes = [] }]) => (key in given ? excludes : []));
  return flags
    .filter(([key, { many }]) => (many || !(key in given)) && !ruledOut.includes(key))
    .filter(([, { excludes }]) => !excludes?.some((other) => other in given))
    .map((named) => ({ value: spellings(named).at(-1) ?? "", help: named[1].help }));
}

async function valuesAt({ path, wanted, isFlagValue }: Position, asker: Asker): Promise<Suggestion> {
  if (!wanted) return [];
  const [key, { choices, placeholder }] = wanted;
  if (choices) return choices.map((value) => ({ value }));
  const source = sourceFor(path, isFlagValue ? `--${key}` : key, placeholder);
  return typeof source === "function" ? source(asker) : (source ?? []);
}
