import * as v from "valibot";
import { MODES } from "../adapters/launch.ts";

const text = v.optional(v.string());

export const LaunchRequest = v.object({
  spec: v.string(),
  prompt: text,
  args: v.array(v.string()),
  model: text,
  effort: text,
  mode: v.optional(v.picklist(MODES)),
  name: text,
  description: text,
  channel: text,
  cwd: text,
  placement: v.optional(v.picklist(["tab", "pane"])),
  background: v.boolean(),
  /** The agent that launches it wants no report. */
  detach: v.optional(v.boolean()),
  /** Whether the caller has a terminal to give to the agent. */
  interactive: v.boolean(),
});
export type LaunchRequest = v.InferOutput<typeof LaunchRequest>;
