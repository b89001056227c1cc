import type { CohortJson, StageJson } from "../../cards/cohort-json.ts";
import { DONE } from "../../definitions/names.ts";
import { type Span, type Style, span } from "../../term/style.ts";
import { ageOf } from "../agents/list-format.ts";

const STATES: Record<CohortJson["state"], Style> = {
  blocked: { tone: "warn", bold: true },
  paused: { tone: "cool", bold: true },
  working: { tone: "accent" },
  idle: { dim: true },
};

export function pipelineText(stages: readonly string[], current: string | undefined): string {
  return [...stages, DONE].map((stage) => (stage === current ? `[${stage}]` : stage)).join(" → ");
}

/** `Implement (@coder, not live)`. */
function stageLabel({ name, owner, owner_live }: NonNullable<StageJson>): string {
  return owner === null ? name : `${name} (@${owner}${owner_live ? "" : ", not live"})`;
}

export function stageText(stage: StageJson): string | undefined {
  return stage ? `${stageLabel(stage)}${stage.since ? ` for ${ageOf(stage.since)}` : ""}` : undefined;
}

export function stateCell(
  { state, last_activity_at }: CohortJson,
  { aged = state !== "working", more = "" } = {},
): Span {
  return span(`${state}${aged ? ` ${ageOf(last_activity_at)}` : ""}${more}`, STATES[state]);
}

export function titles(...words: string[]): Span[] {
  return words.map((word) => span(word, { dim: true }));
}
