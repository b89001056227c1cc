import { parseHookCommand } from "../hook-command.ts";
import { SettingsError } from "../installer.ts";
import { isTable, type Path, prune, type Syntax, valueAt } from "./syntax.ts";

/** One hook in the table that the agents share: `hooks.<event>[group].hooks[index]`. */
export interface ListedHook {
  event: string;
  group: number;
  index: number;
  command: unknown;
  ours: boolean;
}

/** Passes over whatever has another shape. */
export function listHooks(settings: unknown): ListedHook[] {
  const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  return Object.entries(valueAt(settings, ["hooks"]) ?? {}).flatMap(([event, groups]) =>
    itemsOf(groups).flatMap((entry, group) =>
      itemsOf(valueAt(entry, ["hooks"])).map((hook, index) => {
        const command = valueAt(hook, ["command"]);
        return { event, group, index, command, ours: parseHookCommand(command) !== undefined };
      }),
    ),
  );
}

/** Gives each event exactly one hook of ours: the one that it has, mended in place, or a new one after the user's. */
export function withHooks(syntax: Syntax, text: string, events: readonly string[], command: string): string {
  const settings = expectShape(
    syntax,
    text,
    ["hooks"],
    events.map((event) => ["hooks", event]),
  );
  const ours = listHooks(settings).filter((hook) => hook.ours);
  let edited = text;
  const kept = new Set<ListedHook>();
  for (const event of events) {
    const hook = ours.find((candidate) => candidate.event === event);
    if (hook) {
      kept.add(hook);
      if (hook.command !== command) edited = syntax.replace(edited, [...pathOf(hook), "command"], command);
    } else {
      const groups = valueAt(settings, ["hooks", event]) as unknown[] | undefined;
      edited = syntax.add(edited, ["hooks", event, groups?.length ?? 0], { hooks: [{ type: "command", command }] });
    }
  }
  return removeHooks(
    syntax,
    edited,
    ours.filter((hook) => !kept.has(hook)),
  );
}

export function withoutHooks(syntax: Syntax, text: string): string {
  return removeHooks(
    syntax,
    text,
    listHooks(syntax.read(text)).filter((hook) => hook.ours),
  );
}

/** Reads the settings, and refuses them where the table or one of the arrays is there as something else. */
export function expectShape(syntax: Syntax, text: string, table: Path, arrays: readonly Path[]): unknown {
  const settings = syntax.read(text);
  for (const path of [table, ...arrays]) {
    const value = valueAt(settings, path);
    if (value === undefined || (path === table ? isTable(value) : Array.isArray(value))) continue;
    const shape = path === table ? "keys and values" : "a list";
    throw new SettingsError(`${path.join(".")} must hold ${shape}`, syntax.lineOf(text, path));
  }
  return settings;
}

function removeHooks(syntax: Syntax, text: string, hooks: readonly ListedHook[]): string {
  // From the last, so that the indexes of the others hold.
  return hooks.reduceRight((edited, hook) => {
    const path = pathOf(hook);
    const siblings = valueAt(syntax.read(edited), path.slice(0, -1)) as unknown[];
    const without = syntax.remove(edited, siblings.length > 1 ? path : path.slice(0, -2));
    return prune(syntax, prune(syntax, without, ["hooks", hook.event]), ["hooks"]);
  }, text);
}

function pathOf({ event, group, index }: ListedHook): Path {
  return ["hooks", event, group, "hooks", index];
}
