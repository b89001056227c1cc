import type { CohortJson } from "../../cards/cohort-json.ts";
import { LOOKS } from "../../cards/looks.ts";
import type { TeamJson } from "../../cards/team-methods.ts";
import { DONE } from "../../definitions/names.ts";
import { plural } from "../../term/format.ts";
import { type Line, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { ageOf, brief } from "../agents/list-format.ts";
import { defineCommand, json } from "../command.ts";
import { roomIfAny } from "../connect.ts";
import { lookUpTeams } from "./look.ts";
import { stageText, stateCell, titles } from "./phrases.ts";

const ORDER = ["blocked", "paused", "idle", "working", "done"];

export const command = defineCommand({
  summary: "List the live teams, with those that need you first",
  aliases: ["ls"],
  flags: { json },
  async run(_, context) {
    const { out } = context;
    const teams = await lookUpTeams({ withMemory: out.isJson }, context);
    const holds = (out.isJson ? undefined : await roomIfAny(context)?.call("teams.holds", {})) ?? [];
    out.result(teams, () => [...formatTeams(teams), ...holds.flatMap(({ message, fix }) => ["", message, `  ${fix}`])]);
  },
});

function formatTeams(teams: TeamJson[]): (Line | string)[] {
  const cohorts = teams.flatMap((team) =>
    team.instances.map((cohort) => {
      const standing = cohort.stage?.name === DONE ? "done" : cohort.state;
      const calls = callsOf(team.name, cohort);
      return { team, cohort, standing, calls, rank: calls.length > 0 ? -1 : ORDER.indexOf(standing) };
    }),
  );
  const quietest = (cohort: CohortJson): number => Date.parse(cohort.last_activity_at);
  cohorts.sort((a, b) => a.rank - b.rank || quietest(a.cohort) - quietest(b.cohort));
  const calls = cohorts.flatMap((each) => each.calls).sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
  const counts = [
    [calls.length, calls.length === 1 ? "needs you" : "need you"],
    ...["working", "idle", "done"].map((word) => [cohorts.filter(({ standing }) => standing === word).length, word]),
  ].flatMap(([count, words]) => (count ? `${count} ${words}` : []));
  const lines: (Line | string)[] = [[plural(cohorts.length, "cohort"), ...counts].join(" · ")];

  if (calls.length > 0) {
    const rows = calls.map(({ who, status, since, reason }) => [
      span(`  ${who}`),
      status,
      span(ageOf(since)),
      brief(reason),
    ]);
    lines.push("", [span("needs you", { bold: true })], ...table(rows));
  }
  const broken = teams.filter(({ error }) => error !== undefined);
  const [header = [], ...rows] = table([
    titles("TEAM", "LANE", "STAGE", "STATUS", "PR"),
    ...broken.map(({ name }) => [span(name), span("-"), span("-"), span("broken: ", { tone: "alarm" })]),
    ...cohorts.map(({ team, cohort }) => [
      span(team.name, { bold: true }),
      span(`#${cohort.channel}`),
      span(stageText(cohort.stage) ?? "-"),
      stateCell(cohort, { aged: true, more: team.defined ? "" : " · not defined" }),
      span("-"),
    ]),
  ]);
  // After the layout, since an error would push the last column far off.
  if (rows.length > 0) lines.push("", header, ...rows.map((row, at) => [...row, span(broken[at]?.error ?? "")]));

  const resting = teams.filter(({ valid, instances }) => valid && instances.length === 0).map(({ name }) => name);
  if (resting.length > 0) lines.push("", `no live cohort: ${resting.join(", ")}`);
  if (teams.every(({ source = "built-in" }) => source === "built-in"))
    lines.push([span("`rimz teams install forge` makes a copy of a built-in team for you to edit", { dim: true })]);
  return lines;
}

/** The members that need the user, and a stage's owner who is not there. */
function callsOf(team: string, { channel, attention, stage, last_activity_at }: CohortJson) {
  const calls = attention.map(({ handle, status, since, reason }) => ({
    who: `${team}#${channel} ${handle}`,
    status: span(`${LOOKS[status].glyph} ${status}`, LOOKS[status].style),
    since,
    reason: reason ?? "",
  }));
  if (stage?.owner_live !== false) return calls;
  const absent = { who: `${team}#${channel} @${stage.owner}`, status: span("! not live", LOOKS.failed.style) };
  return [...calls, { ...absent, since: stage.since ?? last_activity_at, reason: `owns ${stage.name}` }];
}
