import * as v from "valibot";
import {
  anyText,
  chord,
  commandLine,
  compactionWindow,
  duration,
  ENTRY_NAME,
  type Kind,
  modelList,
  modelName,
  oneOf,
  tableOfNamed,
  threshold,
  timeZone,
  wholeNumber,
} from "./kinds.ts";

/** Validation, the type of `Config`, the templates and the reference page all come from this declaration. */
export interface Key<Value = unknown, Default = Value | undefined> {
  kind: Kind<Value>;
  default: Default;
  /** The value that templates and fixes show: the default, where there is one. */
  example: Value;
  help: string;
}

function key<Value>(kind: Kind<Value>, value: NoInfer<Value>, help: string): Key<Value, Value> {
  return { kind, default: value, example: value, help };
}

function unsetKey<Value>(kind: Kind<Value>, example: NoInfer<Value>, help: string): Key<Value> {
  return { kind, default: undefined, example, help };
}

const trueOrFalse: Kind<boolean> = {
  schema: v.boolean(),
  expected: "true or false",
  isText: false,
  choices: ["true", "false"],
};

const age: Kind<string> = {
  schema: v.pipe(duration.schema, v.regex(/[1-9]/)),
  expected: 'a duration above zero, such as "7d" or "36h"',
  isText: true,
};

/** From the lowest up. */
export const TIERS = ["intern", "junior", "senior", "principal"] as const;
export type Tier = (typeof TIERS)[number];

export const KEYS = {
  timezone: unsetKey(
    timeZone,
    "Europe/Paris",
    "The zone of clock times such as --schedule 09:30. Unset, it is the system's.",
  ),
  "mux.default": unsetKey(
    oneOf("tmux", "zellij"),
    "tmux",
    "The multiplexer to use when no flag names one and you are not inside one. Unset, it is whichever is installed.",
  ),
  "sidebar.focus_key": key(
    chord,
    "Alt+p",
    "Enters or leaves the sidebar from any pane. A chord is Ctrl, Alt or both with a letter or digit, or F1 to F12.",
  ),
  "agents.placement": key(
    oneOf("auto", "pane", "tab"),
    "auto",
    "Where a single new agent opens: in the calling pane (auto), in a split (pane) or in a new tab (tab).",
  ),
  "agents.isolation": key(
    oneOf("host", "sandbox"),
    "host",
    "Where an agent runs, unless its profile or its launch says otherwise.",
  ),
  "agents.commands": {
    ...key(
      tableOfNamed(commandLine),
      {},
      "Programs that a layout can name as cells, run without a shell. Set one as agents.commands.NAME.",
    ),
    example: { logs: "tail -f app.log" },
  },
  "agents.max-chain-length": key(
    wholeNumber(0),
    3,
    "How many launches in a row may each be made by the agent that the one before started.",
  ),
  "agents.subagents.timeout": key(duration, "30m", "How long a subagent may run, unless its launch says otherwise."),
  "agents.subagents.grace": key(duration, "3m", "How long a subagent may run on past its timeout before it is ended."),
  "agents.attention.stalled_after_secs": key(
    wholeNumber(1),
    1800,
    "Seconds of silence after which a working agent is marked as needing you.",
  ),
  "agents.attention.inactive_after_secs": key(
    wholeNumber(1),
    3600,
    "Seconds without activity after which a resting agent sorts below the active ones.",
  ),
  "agents.attention.archive_after_secs": key(
    wholeNumber(1),
    86_400,
    "Seconds without activity after which a resting agent sorts last.",
  ),
  "agents.attention.tool_repeat_warn_after": key(
    wholeNumber(2),
    3,
    "Identical tool calls in a row after which the card shows their count.",
  ),
  "agents.attention.tool_repeat_attention_after": key(
    wholeNumber(2),
    20,
    "Identical tool calls in a row after which the agent is marked as needing you.",
  ),
  "agents.worktree.dir": key(
    anyText,
    "../{repo}-worktrees",
    "Where worktrees are made, relative to the main checkout. {repo} is that checkout's name.",
  ),
  "agents.worktree.base": key(
    anyText,
    "head",
    "What a worktree starts from: the main checkout's head, origin's as last fetched (fresh), or any Git ref.",
  ),
  "sidebar.trunk": unsetKey(
    anyText,
    "develop",
    "The branch that group headers compare with. Unset, it is main, else master, else origin's default.",
  ),
  "harness.smart_compact": key(
    threshold,
    "off",
    "Compacts an agent's context before a message, once it holds this many tokens or this share of its window.",
  ),
  "harness.auto_compact": unsetKey(
    compactionWindow,
    "272k",
    "The context at which a launched agent compacts by itself, unless its profile says. Unset, the agent decides.",
  ),
  "harness.flip_compact": unsetKey(
    threshold,
    "180k",
    "Compacts a team member that hands over a stage with this much context. Unset, it is 120k for the owner of Plan and 180k for others.",
  ),
  "harness.compact_instruction": key(
    anyText,
    "Keep the task, the decisions made, the files changed and the next steps.",
    "Follows the compact command for agents that take an instruction. Empty, the bare command is sent.",
  ),
  "tiers.principal": key(modelList, ["fable"], "The models of the highest tier, the preferred first."),
  "tiers.senior": key(modelList, ["opus", "astra"], "The models of the second tier."),
  "tiers.junior": key(modelList, ["sol", "sonnet"], "The models of the third tier."),
  "tiers.intern": key(modelList, ["luna", "haiku"], "The models of the lowest tier."),
  "tiers.routing": key(
    oneOf("fallback", "off"),
    "fallback",
    "Whether a tier passes over models whose agent is not installed, in favour of the next model or tier.",
  ),
  "models.aliases": key(
    tableOfNamed(modelName),
    { astra: "gpt-6-astra", sol: "gpt-6-sol", luna: "gpt-6-luna", terra: "gpt-5.6-terra" },
    "Short names for models. Set one as models.aliases.NAME; the others keep their defaults.",
  ),
  "resume.on_rebirth": key(
    trueOrFalse,
    true,
    "Whether a room that opens after a crash or a reboot brings its agents back. If not, they stay parked.",
  ),
  "resume.max": key(
    wholeNumber(0),
    128,
    "How many agents a rebirth brings back, the most recently active first. The members of teams do not count.",
  ),
  "gc.auto": key(trueOrFalse, true, "Whether an open room runs `rimz gc` by itself once a day."),
  "gc.older_than": key(age, "7d", "The age at which `rimz gc` removes runtime files and unfinished writes."),
  "theme.display.refresh_ms": key(wholeNumber(16, 1000), 100, "Milliseconds between two frames of the spinner."),
  "theme.display.width_percent": unsetKey(
    wholeNumber(1, 100),
    25,
    "The sidebar's share of the window's width. Unset, it is 25, or 30 in a window of over 240 columns.",
  ),
  "theme.display.max_cols": key(wholeNumber(24), 72, "The most columns that the sidebar is given."),
  "theme.display.max_percent": key(
    wholeNumber(1, 100),
    50,
    "The largest share of the window's width that the sidebar is given.",
  ),
};

export type KeyName = keyof typeof KEYS;
export type Config = { readonly [Name in KeyName]: (typeof KEYS)[Name]["default"] };

export const KEY_NAMES = Object.keys(KEYS) as KeyName[];
export const DEFAULT_CONFIG = Object.fromEntries(KEY_NAMES.map((name) => [name, KEYS[name].default])) as Config;

export function isKeyName(name: string): name is KeyName {
  return Object.hasOwn(KEYS, name);
}

/** For a name such as `agents.commands.logs`, in a table whose keys the user names. */
export function namedEntry(name: string): { table: KeyName; entry: string; kind: Kind<string> } | undefined {
  const [, table = "", entry = ""] = /^(.+)\.([^.]+)$/.exec(name) ?? [];
  if (!isKeyName(table) || !ENTRY_NAME.test(entry)) return undefined;
  const kind = KEYS[table].kind.entry;
  return kind && { table, entry, kind };
}

/** What a key or a named entry accepts, and a value to show. */
export function declarationOf(name: string): Pick<Key, "kind" | "example"> | undefined {
  if (isKeyName(name)) return KEYS[name];
  const named = namedEntry(name);
  return named && { kind: named.kind, example: Object.values(KEYS[named.table].example)[0] };
}

/** The value in force of a key or a named entry. */
export function valueIn(config: Config, name: string): unknown {
  if (isKeyName(name)) return config[name];
  const named = namedEntry(name);
  return named && new Map(Object.entries(config[named.table] ?? {})).get(named.entry);
}

/** The keys in a table and in the tables below it. The empty name is the whole configuration. */
export function keysUnder(table: string): KeyName[] {
  return KEY_NAMES.filter((name) => table === "" || name.startsWith(`${table}.`));
}
