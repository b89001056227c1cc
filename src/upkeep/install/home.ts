import { dirname, join } from "node:path";
import { configDirectories, FILE_NAMES, isPresent } from "../../config/files.ts";
import { shortLinks } from "../../launch/sweep.ts";
import { listDirectory } from "../../os/files.ts";
import { isWithin, tilde } from "../../os/paths.ts";
import { shellLine } from "../../os/shell.ts";
import { plural } from "../../term/format.ts";
import { trashRoot } from "../../worktrees/trash/place.ts";
import type { Item, Step, Uninstalling } from "./step.ts";

type Fate = "always" | "state" | "config" | "notes" | "definitions" | "precious";

/** What may be in the home. Anything that is not named here is somebody else's, and stays. */
const ENTRIES: Record<Fate, string[]> = {
  always: ["cache", "open", "config.lock"],
  state: ["builds"],
  config: ["config.toml", "theme.toml", "loop.toml", "remote.toml", "trust", "update-source"],
  /** Emptied by the steps that use them, so that what a failed step needs is there for the next try. */
  notes: ["edits", "hook-receipts", "bin", "ws", "t"],
  definitions: ["agents", "subagents", "teams", "traits", "skills", "agents.toml"],
  precious: ["trash", "accounts"],
};

export const home: Step = (uninstalling) => {
  const { env, removal } = uninstalling;
  const present = (names: string[]): string[] => names.map((name) => join(removal.home, name)).filter(isPresent);
  const shown = (paths: string[]): string => paths.map((path) => tilde(path, env)).join(", ");
  const remove = (path: string, what = shown([path])): Item => ({ remove: what, run: () => removal.remove(path) });
  const keep = (paths: string[], why: string): Item[] =>
    paths.length > 0 ? [{ keep: `${shown(paths)}: ${why}` }] : [];

  if (!removal.isOurs) return keep([removal.home].filter(isPresent), "nothing in it shows that it is RimZ's home");

  const rooms = listDirectory(join(removal.home, "ws")).map((name) => join(removal.home, "ws", name));
  const ours = rooms.filter((room) => removal.refusal(room) === undefined);
  const [state, config] = [present(ENTRIES.state), present(ENTRIES.config)];
  const links = shortLinks(removal.home).map(({ link }) => link);
  const known = Object.values(ENTRIES).flat();
  const strangers = present(listDirectory(removal.home).filter((name) => !known.includes(name)));
  return [
    ...present(["bin/hook", ...ENTRIES.always]).map((path) => remove(path)),
    ...(links.length > 0
      ? [{ remove: `the links in ${shown(present(["t"]))}`, run: () => removal.removeAll(links) }]
      : []),
    ...(uninstalling.state
      ? [
          ...ours.map((room) => remove(room, `${shown([room])}: transcripts, messages, and its agents' scratch files`)),
          ...state.map((path) => remove(path)),
        ]
      : keep([...new Set(ours.map(dirname)), ...state], "history and builds, which --state removes")),
    ...(uninstalling.config ? config.map((path) => remove(path)) : keep(config, "settings, which --config removes")),
    ...keep(present(ENTRIES.definitions), "your definitions"),
    ...keep([...rooms.filter((room) => !ours.includes(room)), ...strangers], "not known to be this RimZ's"),
    ...keep(outside(uninstalling), "outside RimZ's home"),
    ...precious(uninstalling),
  ];
};

/** Removes the folders that the steps have emptied, and so the home itself where nothing was kept. */
export function pruneHome({ removal }: Uninstalling): void {
  if (!removal.isOurs) return;
  const trash = trashRoot(removal.home);
  const projects = listDirectory(trash).map((name) => join(trash, name));
  for (const path of [...projects, trash, ...ENTRIES.notes.map((name) => join(removal.home, name)), removal.home]) {
    removal.removeIfEmpty(path);
  }
}

function outside({ env, removal }: Uninstalling): string[] {
  const settings = configDirectories(env).flatMap((directory) =>
    FILE_NAMES.map((name) => join(directory, `${name}.toml`)),
  );
  return [...settings, ...(env.RIMZ_BUILDS ? [env.RIMZ_BUILDS] : [])].filter(
    (path) => !isWithin(path, removal.home) && isPresent(path),
  );
}

/** Work and logins that exist nowhere else. No flag removes them. */
function precious({ env, removal }: Uninstalling): Item[] {
  const [trash = "", accounts = ""] = ENTRIES.precious.map((name) => join(removal.home, name));
  const below = (directory: string): string[] => listDirectory(directory).map((name) => join(directory, name));
  const trees = below(trash).flatMap(below).length;
  const keep = (path: string, what: string): Item => ({
    keep: `${tilde(path, env)}: ${what}; to delete: ${shellLine(["rm", "-rf", path])}`,
  });
  return [
    ...(trees > 0 ? [keep(trash, `the files of ${plural(trees, "removed worktree")}`)] : []),
    ...below(accounts).map((path) => keep(path, "an account's login")),
  ];
}
