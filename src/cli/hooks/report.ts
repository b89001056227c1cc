import type { HookChange } from "../../adapters/hook-changes.ts";
import type { UserError } from "../../os/errors.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { plural } from "../../term/format.ts";
import type { Output } from "../output.ts";

export function summaryLine({ adapter, file, outcome }: HookChange, env: Env, tense: "done" | "planned"): string {
  const hooks = plural(adapter.hooks.count, "hook");
  const what = {
    installed: `${tense === "done" ? "installed" : "would install"} ${hooks} in`,
    refreshed: `${tense === "done" ? "refreshed" : "would refresh"} ${hooks} in`,
    current: "hooks up to date in",
    removed: "removed the hooks from",
    absent: "no hooks to remove from",
  };
  return `${adapter.kind}: ${what[outcome]} ${tilde(file, env)}`;
}

export function afterInstall(changes: readonly HookChange[], undo = "rimz hooks uninstall"): string[] {
  const steps = changes.flatMap(({ adapter }) => adapter.hooks.nextStep ?? []);
  return changes.length > 0 ? [...steps, `To undo: ${undo}`] : [];
}

/** Prints all but the last failure, and throws that one for the exit code. */
export function failWith(failures: readonly UserError[], out: Output): void {
  for (const { message, fix } of failures.slice(0, -1)) out.error(message, fix);
  if (failures.length > 0) throw failures.at(-1);
}
