import type { Receipt } from "../../launch/receipt.ts";
import { tilde } from "../../os/paths.ts";
import { replaceProcess } from "../../os/run.ts";
import { shellLine } from "../../os/shell.ts";
import { gap, type Line, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import type { Context } from "../context.ts";
import type { Printable } from "../output.ts";
import { fieldLines } from "../worktree/receipt.ts";

type Shown = Omit<Receipt, "runHere" | "warnings">;

const QUOTED_LENGTH = 60;

/** Prints a receipt, unless the agent is to take this terminal over. */
export function conclude(
  { runHere, warnings, ...receipt }: Receipt,
  context: Context,
  format: (receipt: Shown) => Printable,
): void {
  for (const { message, fix } of warnings) context.out.warn(message, fix);
  if (runHere) replaceProcess(runHere, context.env);
  context.out.result(receipt, format);
}

export function launchLines(receipt: Shown, asked: { prompt?: string; detach?: boolean }, { env }: Context): Printable {
  const { path, lane, placement, team, agents, response } = receipt;
  const leader = agents.find(({ leads }) => leads);
  const prompt = asked.prompt?.replace(/\s+/g, " ").trim();
  if (receipt.already_running)
    return `already running in #${lane}${prompt ? `; the prompt is queued for ${leader?.handle}` : ""}`;
  if (!team) {
    return [
      `launched in ${tilde(path, env)}, in a new ${placement === "tab" ? "tab" : "pane"}`,
      ...table(
        agents.map(({ handle, kind, model, prompted }) => [
          span(`  ${handle}`, { bold: true }),
          span([kind, model].filter(Boolean).join(" · ")),
          span(prompted ? "has the prompt" : "", { dim: true }),
        ]),
      ),
    ];
  }
  const quoted =
    prompt && JSON.stringify(prompt.length > QUOTED_LENGTH ? `${prompt.slice(0, QUOTED_LENGTH)}…` : prompt);
  const address = shellLine([`${team.name}#${lane}`]);
  return [
    team.is_new ? `launched ${team.name} in worktree #${lane}` : `added to ${team.name}#${lane}`,
    ...fieldLines({
      path,
      board: team.board ? "blackboard.md" : "",
      prompt: quoted && `→ ${leader?.handle}  ${quoted}`,
    }),
    "",
    ...memberLines(agents, team.leader),
    ...fieldLines({
      response,
      wait: response && team.board ? `rimz teams wait ${address}` : "",
      stop: response && !asked.detach ? `rimz teams stop ${address}, once its TEAM_REPORT has come` : "",
    }),
  ];
}

export function resumeLines({ agents, lane, team, already_running }: Shown): Printable {
  if (already_running) return `everyone in #${lane} is running`;
  const address = team && shellLine([`${team.name}#${lane}`]);
  const leader = agents.find(({ leads }) => leads) ?? agents[0];
  return [
    ...agents.map(({ kind, name, role, resumed }) =>
      resumed ? `resumed ${kind}:${role ?? name} (${resumed})` : `started fresh ${kind}:${role ?? name}`,
    ),
    ...(address
      ? [
          `Check: rimz teams show ${address}`,
          `Reach: rimz message ${shellLine([`@${leader?.role ?? leader?.name}#${lane}`])} "TEXT"`,
          ...(team.board ? [`Wait: rimz teams wait ${address}`] : []),
        ]
      : []),
  ];
}

function memberLines(agents: Shown["agents"], leader: string | undefined): Line[] {
  const rows = agents.map(({ handle, name, kind, model, role }) => [
    span(handle === `@${name}` ? handle : `${handle} (${name})`, { bold: true }),
    span(kind),
    span(model ?? "-"),
    span(role === leader ? "<- leader" : "", { dim: true }),
  ]);
  return table(rows).map((row) => [gap(2), ...row]);
}
