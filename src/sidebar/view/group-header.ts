import { type GitStanding, isFinished } from "../../git/standing.ts";
import { formatCount } from "../../term/format.ts";
import { clip, gap, type Line, lineWidth, type Span, span, spread } from "../../term/style.ts";
import type { Group } from "./model.ts";

const DIM = { dim: true };
/** The figures give way before the name has less than this. */
const NAME_WIDTH = 14;

export function groupHeader({ type, name, git }: Group, width: number): Line {
  if (type === "external") return clip([span(`┄ ${name} `.padEnd(width, "┄"), DIM)], width);
  const mark = { channel: "# ", checkout: isFinished(git) ? "↩ " : "⑂ ", directory: "" }[type];
  const left = [span(mark, { tone: "meta" }), span(name, { tone: "meta", bold: true })];
  if (!git) return clip(left, width);
  const room = width - Math.min(NAME_WIDTH, lineWidth(left)) - 1;
  const commits = [...figure("⇡", git.ahead, DIM), ...figure("⇣", git.behind, DIM)];
  const lines = [...figure("+", git.added, { tone: "good" }), ...figure("-", git.removed, { tone: "alarm" })];
  const right = [[...commits, ...lines], lines, []]
    .map((figures) => [...figures, ...marker(git)].flatMap((part) => [gap(1), part]).slice(1))
    .find((line) => lineWidth(line) <= room);
  return right?.length ? spread(left, right, width) : clip(left, width);
}

function figure(sign: string, count: number, style: Parameters<typeof span>[1]): Span[] {
  return count > 0 ? [span(`${sign}${formatCount(count)}`, style)] : [];
}

function marker(git: GitStanding): Span[] {
  if (git.midOperation) return [span("⟳", { tone: "warn" })];
  if (git.onTrunk) return [];
  if (isFinished(git)) return [span("✓", { tone: "good" })];
  return [span(git.dirty || git.ahead + git.behind > 0 ? "⑂" : "≡", DIM)];
}
