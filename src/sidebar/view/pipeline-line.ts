import type { Pipeline } from "../../cards/cohort.ts";
import { DONE } from "../../definitions/names.ts";
import { formatAge } from "../../term/format.ts";
import { gap, type Line, lineWidth, type Span, span, spread } from "../../term/style.ts";

const DIM = { dim: true };
const HOUR_MS = 3_600_000;

/** `forge ● ◉ Build 12m ○     31m`. Short of room it loses the team, then the stage's time, then the dots. */
export function pipelineLine({ cohort, progress }: Pipeline, width: number, now: number): Line {
  const { stage, since, startedAt, spent } = progress;
  const { stages } = cohort.rules;
  const isDone = stage.name === DONE;
  const at = isDone ? stages.length : stages.indexOf(stage.name);
  const passed = at < 0 ? [] : stages.slice(0, at).map(() => span("●", { tone: "good" }));
  const ahead = (at < 0 ? [] : stages.slice(at + 1)).map((name) =>
    span("○", Object.hasOwn(spent, name) ? { tone: "warn" } : DIM),
  );
  const mark = at < 0 || isDone ? [] : [span("◉", { tone: "accent" })];
  const name = span(stage.name, isDone ? { tone: "good" } : { bold: true });
  const before = Object.hasOwn(spent, stage.name) ? (spent[stage.name] ?? 0) : 0;
  const time = isDone || since === undefined ? [] : [span(formatTime(before + now - since), DIM)];
  const end = isDone ? since : now;
  const total = startedAt === undefined || end === undefined ? [] : [span(formatTime(end - startedAt), DIM)];

  const forms = [
    [span(cohort.team, DIM), ...passed, ...mark, name, ...time, ...ahead],
    [...passed, ...mark, name, ...time, ...ahead],
    [...passed, ...mark, name, ...ahead],
  ].map(indented);
  const room = width - lineWidth(total) - total.length;
  return spread(forms.find((form) => lineWidth(form) <= room) ?? indented([name]), total, width);
}

function indented(parts: Span[]): Line {
  return parts.flatMap((part, at) => [gap(at === 0 ? 2 : 1), part]);
}

/** `45s`, `18m`, `2h05m`. */
function formatTime(ms: number): string {
  if (ms < HOUR_MS) return formatAge(ms);
  return `${Math.floor(ms / HOUR_MS)}h${String(Math.floor(ms / 60_000) % 60).padStart(2, "0")}m`;
}
