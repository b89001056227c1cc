import { basename } from "node:path";
import type { CardJson } from "../../cards/json.ts";
import { LOOKS } from "../../cards/looks.ts";
import { MAIN_LANE } from "../../fleet/places.ts";
import { formatAge, formatCount, plural } from "../../term/format.ts";
import { plainLine } from "../../term/sanitize.ts";
import { clip, type Line, type Span, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";

const DIM = { dim: true };
const TEXT_WIDTH = 100;

export function statusCell({ status, tracked }: CardJson): Span {
  if (status === "ended") return span(status, DIM);
  return tracked ? span(`${LOOKS[status].glyph} ${status}`, LOOKS[status].style) : span("not tracked", DIM);
}

export function ageOf(time: string): string {
  return formatAge(Date.now() - Date.parse(time));
}

export function brief(text: string): Span {
  return clip([span(plainLine(text.slice(0, 4 * TEXT_WIDTH)))], TEXT_WIDTH)[0] ?? span("");
}

export function formatList(agents: CardJson[]): (Line | string)[] {
  const lanes = Map.groupBy(agents, (agent) => agent.placement.channel);
  const needy = agents.filter(
    ({ status, sub_agents }) =>
      ["waiting", "failed", "paused"].includes(status) || sub_agents.some((child) => child.status === "waiting"),
  );
  needy.sort((a, b) => a.timeline.status_since.localeCompare(b.timeline.status_since));
  const running = agents.filter((agent) => agent.status === "running" && !needy.includes(agent)).length;
  const counts = [
    [needy.length, needy.length === 1 ? "needs you" : "need you"],
    [running, "running"],
    [agents.length - needy.length - running, "at rest"],
  ].flatMap(([count, words]) => (count ? `${count} ${words}` : []));
  const lines: (Line | string)[] = [
    [plural(agents.length, "agent"), plural(lanes.size, "lane"), ...counts].join(" · "),
  ];

  if (needy.length > 0) {
    const rows = needy.map((agent) => [
      span(`  ${agent.handle}`),
      statusCell(agent),
      span(ageOf(agent.timeline.status_since)),
      brief(agent.reason ?? ""),
    ]);
    lines.push("", [span("needs you", { bold: true })], ...table(rows));
  }

  const titles = ["  HANDLE", "AGENT", "STATUS", "MODEL", "CTX", "TOKENS", "SEEN"].map((title) => span(title, DIM));
  const [header = [], ...rows] = table([titles, ...[...lanes.values()].flat().map(cells)]);
  lines.push("", header);
  for (const [lane, members] of lanes) {
    lines.push([span(laneTitle(lane, members), { tone: "meta", bold: true })]);
    for (const { description, sub_agents } of members) {
      lines.push(rows.shift() ?? []);
      if (description) lines.push([span("    "), span(brief(description).text, DIM)]);
      for (const { handle, status, task, pane } of sub_agents) {
        if (pane) lines.push([span(`    ⧉ ${handle} ${status}  `), span(brief(task ?? "").text, DIM)]);
      }
    }
  }
  return lines;
}

function laneTitle(lane: string, members: CardJson[]): string {
  const isCheckout = ({ placement: { worktree, branch } }: CardJson): boolean =>
    worktree !== null && (lane === MAIN_LANE ? branch !== null : lane === basename(worktree));
  const teams = members.flatMap(({ team, stage }) => (team ? `${team}${stage ? ` at ${stage.name}` : ""}` : []));
  return [`${members.every(isCheckout) ? "⑂" : "#"} ${lane}`, ...new Set(teams)].join(" · ");
}

function cells(agent: CardJson): Span[] {
  const { model, context } = agent;
  return [
    span(`  ${agent.handle}`, { bold: agent.unread }),
    span(agent.kind),
    statusCell(agent),
    span(model.id ? [model.id, model.effort].filter(Boolean).join("@") : "-"),
    span(context.fill_pct === null ? "-" : `${Math.round(context.fill_pct)}%`),
    span(context.used_tokens ? formatCount(context.used_tokens) : "-"),
    span(ageOf(agent.timeline.last_activity_at)),
  ];
}
