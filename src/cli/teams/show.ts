import { basename, relative } from "node:path";
import type { CohortJson } from "../../cards/cohort-json.ts";
import { LOOKS } from "../../cards/looks.ts";
import type { TeamJson } from "../../cards/team-methods.ts";
import { UserError } from "../../os/errors.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { formatDollars, plural } from "../../term/format.ts";
import { clip, gap, type Line, type Span, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { ageOf } from "../agents/list-format.ts";
import { defineCommand, json, optional } from "../command.ts";
import { lookUpTeams } from "./look.ts";
import { pipelineText, stageText, stateCell, titles } from "./phrases.ts";
import { laneFlag, splitTarget } from "./target.ts";

type Lines = (Line | string)[];

const ACTIVITY_WIDTH = 40;

export const command = defineCommand({
  summary: "Show a team's definition and its cohorts, or how one cohort stands",
  aliases: ["inspect"],
  args: { target: optional("TEAM, TEAM#LANE, or '#LANE' for every team there") },
  flags: { worktree: laneFlag, json },
  examples: ["rimz teams show forge", "rimz teams show forge#feat-x", "rimz teams show '#feat-x' --json"],
  async run({ target = "", worktree }, context) {
    const { out, env } = context;
    const { team, lane } = splitTarget(target, worktree);
    if (team === undefined && lane === undefined)
      throw new UserError("usage", "say which team or lane", { fix: "`rimz teams list` names them" });
    const teams = await lookUpTeams({ team, lane, withMemory: out.isJson || lane !== undefined }, context);
    const blocksOf = (shown: TeamJson): Lines[] =>
      lane === undefined
        ? [definition(shown, env), cohortTable(shown.instances)]
        : [...shown.instances.map((cohort) => laneBlock(shown.name, cohort, env)), definition(shown, env)];
    out.result(team === undefined ? teams : teams[0], () =>
      teams.length > 0 ? spaced(teams.flatMap(blocksOf)) : `no live team in #${lane}`,
    );
  },
});

function spaced(blocks: Lines[]): Lines {
  return blocks.flatMap((block) => (block.length > 0 ? ["", ...block] : [])).slice(1);
}

function indented(rows: Span[][]): Line[] {
  return table(rows).map((line) => [gap(2), ...line]);
}

function facts(entries: Record<string, string | false | undefined>, width: number): string[] {
  return Object.entries(entries).flatMap(([label, text]) => (text ? `  ${`${label}:`.padEnd(width)}${text}` : []));
}

function definition(team: TeamJson, env: Env): Lines {
  const { name, source, layout, error, roles } = team;
  const roster = roles.map(({ role, kind, model = "-", tier, tier_fallback }) => [
    span(`@${role}`, { bold: true }),
    span(kind),
    span(tier ? `${model} (${tier}${tier_fallback ? ", fallback" : ""})` : model),
    span(role === team.leader ? "<- leader" : "", { dim: true }),
  ]);
  const bindings = roles.flatMap(({ role, signals }) =>
    signals.map(({ signal, match }) => {
      const filters = Object.entries(match).map(([key, value]) => `${key}=${value}`);
      return `${signal}${filters.length > 0 ? ` (${filters.join(", ")})` : ""} → @${role}`;
    }),
  );
  const hasPrompts =
    team.consensus ??
    team.append_system_prompt_files ??
    roles.some((role) => role.system_prompt_file ?? role.append_system_prompt_files);
  const width = process.stdout.columns ?? Infinity;
  return spaced([
    [[span(name, { bold: true })], ...facts({ source: source ? tilde(source, env) : "not defined", layout, error }, 8)],
    [
      ...indented(roster),
      ...(bindings.length > 0 ? [clip([span(`  signals   ${bindings.join(", ")} (not armed yet)`)], width)] : []),
      ...(hasPrompts ? [[span(`  (prompt stack: rimz teams show ${name} --json)`, { dim: true })]] : []),
    ],
  ]);
}

function cohortTable(cohorts: CohortJson[]): Lines {
  const rows = cohorts.map((cohort) => [
    span(`#${cohort.channel}`, { bold: true }),
    span(stageText(cohort.stage) ?? "-"),
    span("-"),
    stateCell(cohort),
  ]);
  return rows.length > 0 ? indented([titles("LANE", "STAGE", "PR", "STATUS"), ...rows]) : [];
}

function laneBlock(team: string, cohort: CohortJson, env: Env): Lines {
  const { channel, stage, stages, worktree, branch, memory } = cohort;
  const pipeline = stages.length > 0 && pipelineText(stages, stage?.name);
  const place = {
    worktree: `${worktree}${branch && branch !== basename(worktree) ? ` · branch ${branch}` : ""}`,
    isolation: `${cohort.isolation} · shared ${tilde(cohort.shared_dir, env)}`,
  };
  const files = memory.map(({ path, lines, modified_at }, at) => [
    span(at === 0 ? "memory:  " : ""),
    span(relative(worktree, path)),
    span(`${plural(lines, "line")} · ${ageOf(modified_at)} ago`),
  ]);
  return spaced([
    [
      [span(`${team}#${channel}`, { bold: true }), span(" · "), stateCell(cohort)],
      ...facts({ stage: stageText(stage) ?? "none", pipeline, pr: "none" }, 10),
    ],
    indented([titles("MEMBER", "STATUS", "AGE", "ACTIVITY", "CTX", "COST"), ...memberRows(cohort)]),
    [...facts(place, 11), ...indented(files)],
  ]);
}

function memberRows({ roles, members }: CohortJson): Span[][] {
  const row = (member: CohortJson["members"][number]): Span[] => [
    span(member.handle, { bold: true }),
    span(member.status, LOOKS[member.status].style),
    span(ageOf(member.last_activity_at)),
    clip([span(member.activity ?? "-")], ACTIVITY_WIDTH)[0] ?? span("-"),
    span(member.context_fill_pct === undefined ? "-" : `${Math.round(member.context_fill_pct)}%`),
    span(member.cost_usd === undefined ? "-" : formatDollars(member.cost_usd)),
  ];
  const seats = roles.flatMap((role) => {
    const seated = members.filter((member) => member.role === role);
    return seated.length > 0 ? seated.map(row) : [[span(`@${role}`), ...titles("not live", "-", "-", "-", "-")]];
  });
  return [...seats, ...members.filter(({ role }) => !roles.includes(role ?? "")).map(row)];
}
