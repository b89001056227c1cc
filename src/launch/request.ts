import * as v from "valibot";
import { Overrides } from "../definitions/settings.ts";

const text = v.optional(v.string());

/** What `agents.tree` gave for `-w` or `--from-pr`. */
const Tree = v.object({ path: v.string(), lane: v.string(), owned: v.boolean() });

export const LaunchRequest = v.object({
  ...v.omit(Overrides, ["resuming"]).entries,
  spec: v.string(),
  prompt: text,
  args: v.array(v.string()),
  name: text,
  description: text,
  channel: text,
  cwd: text,
  tree: v.optional(Tree),
  placement: v.optional(v.picklist(["tab", "pane"])),
  background: v.boolean(),
  /** The agent that launches it wants no report. */
  detach: v.optional(v.boolean()),
  /** Whether the caller has a terminal to give to the agent. */
  interactive: v.boolean(),
});
export type LaunchRequest = v.InferOutput<typeof LaunchRequest>;

/** The settings that a request gives, and no key for those that it leaves alone. */
export function overridesOf(request: LaunchRequest): Overrides {
  const given = Object.entries(v.parse(Overrides, request));
  return Object.fromEntries(given.filter(([, value]) => (Array.isArray(value) ? value[0] : value) !== undefined));
}
