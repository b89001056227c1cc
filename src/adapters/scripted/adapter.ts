import * as v from "valibot";
import type { Adapter } from "../adapter.ts";
import { count, identifier, text } from "../payload.ts";
import { composer } from "./composer.ts";
import { dialogs } from "./dialogs.ts";

const fact = <const Type extends string, Entries extends v.ObjectEntries>(type: Type, entries: Entries) =>
  v.object({ type: v.literal(type), ...entries });
const tokens = v.pipe(v.number(), v.finite(), v.minValue(0));

const Payload = v.object({
  session: identifier,
  facts: v.array(
    v.variant("type", [
      fact("turn_started", { prompt: text, task: text }),
      fact("tool_started", { tool: identifier, call: identifier, edits: v.optional(v.boolean()) }),
      fact("tool_ended", { call: identifier }),
      fact("asked", {
        call: identifier,
        ask: v.object({
          kind: v.picklist(["permission", "question", "plan"]),
          text: v.string(),
          questions: v.optional(
            v.array(
              v.object({
                question: v.string(),
                multiSelect: v.boolean(),
                options: v.array(v.object({ label: v.string() })),
              }),
            ),
          ),
        }),
      }),
      fact("answered", { call: identifier, answers: v.array(v.string()) }),
      fact("turn_ended", { reply: text }),
      fact("said", { text: v.string() }),
      fact("compaction_started", {}),
      fact("compaction_ended", {}),
      fact("turn_failed", {
        error: v.object({ class: v.picklist(["rate_limit", "overload", "connection", "error"]), label: v.string() }),
      }),
      fact("turn_interrupted", {}),
      fact("child_started", { child: identifier, role: text, task: text }),
      fact("child_ended", { child: identifier }),
      fact("described", {
        details: v.object({
          model: text,
          effort: text,
          title: text,
          window: count,
          costUsd: count,
          context: v.optional(v.object({ input: tokens, output: tokens, cacheRead: tokens, cacheWrite: tokens })),
        }),
      }),
    ]),
  ),
});

/** The stand-in of the demo, the tests and the benchmark. It ships with RimZ, and reports in our own terms. */
export const scripted: Adapter = {
  kind: "scripted",
  name: "The scripted agent",
  color: 141,
  command: ["rimz", "scripted-agent"],
  isSession: () => true,
  resumeCommand: (session) => ["rimz", "scripted-agent", "--resume", session],
  launch: {
    modes: { ask: [], yolo: ["--yolo"] },
    withoutProject: { args: [] },
    modeIn: (args) => (args.includes("--yolo") ? "yolo" : undefined),
    model: (model) => ["--model", model],
    effort: (effort) => ["--effort", effort],
    reporting: ({ args }) => [...args],
  },
  // It calls no model, so it takes any profile and has no use for what that sets.
  shaping: { shaped: ({ args }) => [...args] },
  composer,
  dialogs,
  readReport: (payload) => v.parse(Payload, payload),
};
