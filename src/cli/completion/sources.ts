import type { Env } from "../../os/paths.ts";
import type { Candidate } from "./shells.ts";

export interface Asker {
  env: Env;
  cwd: string;
  /** The arguments and flags before the cursor, by key. */
  given: Record<string, string>;
  /** The start of the value. */
  typed: string;
}

type Lookup = (asker: Asker) => Promise<Candidate[]>;
type Source = Lookup | "files" | "directories";

// Each is loaded on demand, so that a Tab pays only for what it completes.
const handles: Lookup = async (asker) => (await import("./live.ts")).handles(asker);
const lanes: Lookup = async (asker) => (await import("./live.ts")).lanes(asker);
const rooms: Lookup = async (asker) => (await import("./rooms.ts")).rooms(asker);
const worktrees: Lookup = async (asker) => (await import("./worktrees.ts")).worktrees(asker);
const cells: Lookup = async (asker) => (await import("./definitions.ts")).cells(asker);
const profiles: Lookup = async (asker) => (await import("./definitions.ts")).profiles(asker, "agents");
const subagents: Lookup = async (asker) => (await import("./definitions.ts")).profiles(asker, "subagents");
const teams: Lookup = async (asker) =>
  asker.typed.includes("#")
    ? (await import("./live.ts")).cohorts(asker)
    : (await import("./definitions.ts")).teams(asker);
const bundles: Lookup = async () => (await import("./definitions.ts")).bundles();
const kinds: Lookup = async () => (await import("./definitions.ts")).kinds();
const keys: Lookup = async (asker) => (await import("./settings.ts")).keys(asker);
const values: Lookup = async (asker) => (await import("./settings.ts")).values(asker);

/**
 * What a parameter takes: by an argument's key or a flag's `--key`, after as much of its command as tells it apart;
 * else by a flag's placeholder.
 */
const SOURCES: Record<string, Source> = {
  session: rooms,
  spec: cells,
  ref: handles,
  refs: handles,
  target: handles,
  ask: handles,
  scope: lanes,
  team: teams,
  teams,
  cohort: teams,
  path: "directories",
  file: "files",
  "subagents profile": subagents,
  "subagents names": handles,
  "subagents --agent": subagents,
  "teams target": teams,
  "teams launch --worktree": worktrees,
  "teams --worktree": lanes,
  "transcript --worktree": lanes,
  "teams install name": bundles,
  "worktree remove name": worktrees,
  "config key": keys,
  "config value": values,
  "hooks agent": kinds,
  "trust --agents": kinds,
  "--agent": profiles,
  "--channel": lanes,
  "--worktree": worktrees,
  "--output": "files",
  ADDR: handles,
  LANE: lanes,
  KIND: kinds,
  FILE: "files",
  DIR: "directories",
  PATH: "directories",
};

export function sourceFor(path: readonly string[], key: string, placeholder = ""): Source | undefined {
  const names = [[...path, key].join(" "), `${path[0]} ${key}`, key, placeholder];
  return SOURCES[names.find((name) => Object.hasOwn(SOURCES, name)) ?? ""];
}
