import { isTable, tryToml } from "../config/values.ts";
import { type Project, surfaceOf } from "./project.ts";
import { canonical, type Surface } from "./surface.ts";

/** A field that is missing on one side has no value there. */
export interface Change<Value = unknown> {
  kind: "added" | "removed" | "changed";
  /** A number is a position in a list of tables. */
  path: (string | number)[];
  granted?: Value;
  current?: Value;
}

export interface SurfaceDiff {
  fields: Change[];
  /** The path of each is the file's name. */
  prompts: Change<string | null>[];
}

/** What a grant would newly cover, which is everything where there was none. */
export function pendingChanges(project: Project): SurfaceDiff {
  const { grant, state } = project;
  if (state === "no_config" || state === "trusted") return { fields: [], prompts: [] };
  return diffSurfaces({ data: tryToml(grant?.text ?? "") ?? {}, prompts: new Map(grant?.prompts) }, surfaceOf(project));
}

export function diffSurfaces(granted: Surface, current: Surface): SurfaceDiff {
  const names = new Set([...granted.prompts.keys(), ...current.prompts.keys()]);
  return {
    fields: changesUnder([], granted.data, current.data),
    prompts: [...names].flatMap((name) => changeAt([name], granted.prompts.get(name), current.prompts.get(name))),
  };
}

function changesUnder(path: Change["path"], granted: unknown, current: unknown): Change[] {
  const [before, after] = [partsOf(granted), partsOf(current)];
  if (!before || !after || before.size + after.size === 0) return changeAt(path, granted, current);
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) =>
    changesUnder([...path, key], before.get(key), after.get(key)),
  );
}

/** Undefined for a value that is shown whole. */
function partsOf(value: unknown): Map<string | number, unknown> | undefined {
  if (value === undefined) return new Map();
  if (isTable(value)) return new Map(Object.entries(value));
  return Array.isArray(value) && value.some(isTable) ? new Map(value.entries()) : undefined;
}

function changeAt<Value>(
  path: Change["path"],
  granted: Value | undefined,
  current: Value | undefined,
): Change<Value>[] {
  if (granted === undefined) return current === undefined ? [] : [{ kind: "added", path, current }];
  if (current === undefined) return [{ kind: "removed", path, granted }];
  return canonical(granted) === canonical(current) ? [] : [{ kind: "changed", path, granted, current }];
}
