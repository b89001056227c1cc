import type { CohortNews } from "../../cards/team-methods.ts";
import { parseDuration } from "../../os/duration.ts";
import { exitCodeOf, UserError } from "../../os/errors.ts";
import { defineCommand, json, several, toggle, valued } from "../command.ts";
import { connect } from "../connect.ts";
import type { Output } from "../output.ts";
import { laneFlag, targetOf } from "./target.ts";

interface Awaited {
  id: string;
  instance: string;
  board: string;
  news?: CohortNews;
}

export const command = defineCommand({
  summary: "Wait until teams reach Done, and print each board's Result",
  details:
    "It exits 0 at `Done`, and 1 when every member has ended short of it. " +
    "A member that needs you does not end the wait: that is said on standard error, as is each new stage.",
  args: { teams: several("Each a team, or TEAM#LANE", { required: true }) },
  flags: {
    worktree: laneFlag,
    any: toggle("Return when the first one ends"),
    timeout: valued("DURATION", "Give up after this long, with exit code 124. The teams go on"),
    json,
  },
  examples: ["rimz teams wait forge#feat-x", "rimz teams wait forge#feat-a forge#feat-b --any --timeout 4h"],
  async run({ teams, worktree, any, timeout }, context) {
    const { out } = context;
    if (worktree !== undefined && teams.length > 1)
      throw new UserError("usage", "-w goes with one team", { fix: "name each as TEAM#LANE" });
    const deadline = timeout === undefined ? undefined : Date.now() + parseDuration(timeout, "--timeout");
    const targets = teams.map((team) => targetOf(team, worktree));
    const client = connect(context);
    const cohorts = new Map<string, Awaited>();
    for (const cohort of await client.call("teams.select", { targets })) cohorts.set(cohort.id, cohort);
    const pending = (): Awaited[] => [...cohorts.values()].filter((cohort) => statusOf(cohort) === "timed_out");

    let first: Awaited | undefined;
    do {
      const seen = pending().map(({ id, news }) => ({ id, key: news?.key ?? "" }));
      for (const news of await client.wait("teams.watch", { seen, deadline })) {
        const cohort = cohorts.get(news.id) as Awaited;
        out.note(progressLines(cohort, news));
        cohort.news = news;
        if (news.status === "pending") continue;
        first ??= cohort;
        if (!out.isJson) printEnd(cohort, any || teams.length > 1, out);
        if (any) break;
      }
    } while (pending().length > 0 && !(any && first) && Date.now() < (deadline ?? Infinity));

    const told = any && first ? [first] : [...cohorts.values()];
    const late = told.filter((cohort) => statusOf(cohort) === "timed_out");
    out.note(
      late.map(
        (cohort) => `${cohort.instance}: not Done after ${timeout} (stage: ${stageOf(cohort)}); cohort left running`,
      ),
    );
    const results = told.map((cohort) => [cohort.instance, resultJson(cohort)] as const);
    if (out.isJson) out.json(teams.length > 1 ? Object.fromEntries(results) : results[0]?.[1]);
    const unfinished = told.map(statusOf).find((status) => status !== "completed");
    process.exitCode = exitCodeOf(late.length > 0 ? "timed_out" : (unfinished ?? "completed"));
  },
});

function statusOf({ news }: Awaited) {
  return !news || news.status === "pending" ? "timed_out" : news.status;
}

function stageOf({ news }: Awaited): string {
  return news?.stage?.name ?? "none";
}

function failureOf(cohort: Awaited): string {
  return `cohort ended before Done (stage: ${stageOf(cohort)})`;
}

function progressLines({ instance, news: before }: Awaited, { stage, state, needy, status }: CohortNews): string[] {
  const owner = stage?.owner ? ` · @${stage.owner}${stage.owner_live ? "" : " not live"}` : "";
  const moved = !before || stage?.name !== before.stage?.name || stage?.owner_live !== before.stage?.owner_live;
  const lines = moved && status !== "failed" ? [`${stage?.name ?? "no stage yet"}${owner} · ${state}`] : [];
  if (status === "pending" && String(needy) !== String(before?.needy ?? [])) {
    const who = needy.length === 1 ? `${needy} needs` : needy.length > 1 ? `${needy.join(", ")} need` : "nobody needs";
    lines.push(`${who} you${needy.length > 0 ? `: rimz teams focus ${instance}` : " now"}`);
  }
  return lines.map((line) => `${instance}: ${line}`);
}

function printEnd(cohort: Awaited, headed: boolean, out: Output): void {
  const { instance, news } = cohort;
  if (headed) out.print(`--- ${instance}${news?.status === "failed" ? " (failed)" : ""} ---`);
  if (news?.status === "failed") out.note(`rimz: ${instance}: ${failureOf(cohort)}`);
  else if (news?.result) out.print(news.result);
  else out.note(`${instance} is Done, and its board has no Result`);
}

function resultJson(cohort: Awaited) {
  const status = statusOf(cohort);
  return {
    status,
    exit: exitCodeOf(status),
    stage: cohort.news?.stage?.name ?? null,
    board: cohort.board,
    result: cohort.news?.result ?? null,
    error: status === "failed" ? failureOf(cohort) : undefined,
  };
}
