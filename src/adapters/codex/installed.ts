import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../os/paths.ts";
import { type ListedHook, listHooks } from "../settings/hook-table.ts";
import { valueAt } from "../settings/syntax.ts";
import { codexHome } from "./reporting.ts";

export function eventKey(event: string): string {
  return event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
}

/** The end of a hook's key in `hooks.state`, such as `:pre_tool_use:0:0`. */
export function positionOf({ event, group, index }: Pick<ListedHook, "event" | "group" | "index">): string {
  return `:${eventKey(event)}:${group}:${index}`;
}

/** Our hooks in the user's own config, each under every key by which Codex may know it. */
export function installedHooks(env: Env): (ListedHook & { keys: string[]; isReviewed: boolean })[] {
  const file = join(codexHome(env), "config.toml");
  try {
    const settings = Bun.TOML.parse(readFileSync(file, "utf8"));
    const names = [...new Set([file, join(realpathSync(codexHome(env)), "config.toml"), realpathSync(file)])];
    return listHooks(settings)
      .filter(({ ours }) => ours)
      .map((hook) => {
        const keys = names.map((name) => name + positionOf(hook));
        return { ...hook, keys, isReviewed: keys.some((key) => valueAt(settings, ["hooks", "state", key])) };
      });
  } catch {
    // Codex itself says what is wrong with a config that cannot be read.
    return [];
  }
}
