import { listHooks } from "../settings/hook-table.ts";
import { prune, valueAt } from "../settings/syntax.ts";
import { renameKey, toml } from "../settings/toml.ts";
import { positionOf } from "./installed.ts";

const STATE = ["hooks", "state"];

/**
 * Codex files its trust in a hook under the hook's position. Where `after` has lost hooks of ours, this drops their
 * entries, and moves those of the user's hooks that closed the gap. It never trusts a hook that was not trusted.
 */
export function realignTrust(before: string, after: string, names: readonly string[]): string {
  if (before === after) return after;
  const [old, now] = [positions(before), positions(after)];
  const state = valueAt(toml.read(after), STATE);
  const entries = new Set(Object.keys(state ?? {}));
  let text = after;
  for (const name of names) {
    const drop = (position: string): void => {
      if (entries.delete(name + position)) text = toml.remove(text, [...STATE, name + position]);
    };
    for (const position of old.ours) if (!now.ours.includes(position)) drop(position);
    for (const [index, from] of old.theirs.entries()) {
      const to = now.theirs[index] ?? from;
      if (to === from) continue;
      drop(to);
      if (entries.delete(name + from)) text = renameKey(text, [...STATE, name + from], from, to);
    }
  }
  return text === after ? after : prune(toml, prune(toml, text, STATE), ["hooks"]);
}

function positions(text: string): { ours: string[]; theirs: string[] } {
  const found = { ours: [] as string[], theirs: [] as string[] };
  for (const hook of listHooks(toml.read(text))) found[hook.ours ? "ours" : "theirs"].push(positionOf(hook));
  // The events of a file can change their order when a table goes.
  found.theirs.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return found;
}
