import { UserError } from "../../os/errors.ts";
import type { FlipReceipt } from "../../teams/flip.ts";
import { type Line, span } from "../../term/style.ts";
import { defineCommand, optional, valued } from "../command.ts";
import { connect } from "../connect.ts";
import { pipelineText } from "./phrases.ts";
import { leadingTarget } from "./target.ts";

const NOTICES = { sent: "sent now", parked: "woken at its next turn boundary", absent: "not live; woken on resume" };
const USAGE = "[TEAM#LANE] <STAGE> <NOTE>";

export const command = defineCommand({
  summary: "Move a team's board to a stage, and wake that stage's owner",
  details:
    "A member that hands its stage on must have committed its work. `Done` ends the run; any other stage reopens it.",
  usage: USAGE,
  args: {
    cohort: optional("TEAM#LANE, left out in the team's own worktree"),
    stage: optional("A stage of the team, spelt exactly, or Done"),
    note: optional("Where the work stands, for the board's ledger"),
  },
  flags: { team: valued("NAME", "Which of several teams in this worktree") },
  dashedText: "always",
  examples: [
    'rimz teams flip Review "committed; see implement-notes.md"',
    'rimz teams flip forge#feat-x Done "dropped"',
  ],
  async run({ team, ...words }, context) {
    const { target, rest } = leadingTarget([words.cohort, words.stage, words.note]);
    const [stage, note, extra] = rest;
    if (!stage || note === undefined || extra !== undefined) {
      const problem = extra === undefined ? "a flip needs a stage and a note" : `unexpected argument '${extra}'`;
      throw new UserError("usage", problem, { fix: `rimz teams flip ${USAGE}, with the note in quotes` });
    }
    if (target && team !== undefined)
      throw new UserError("usage", "TEAM#LANE already names the team", { fix: "leave --team out" });
    context.out.print(formatFlip(await connect(context).call("teams.flip", { target, team, stage, note })));
  },
});

function formatFlip({ from, to, by, instance, worktree, stages, owner, ...more }: FlipReceipt): (Line | string)[] {
  const change = from === null ? `Opened ${to}` : `Flipped ${from} -> ${to}`;
  const rows = {
    owner: owner && (owner.notice === "own" ? "you, carry on" : `@${owner.role}, ${NOTICES[owner.notice]}`),
    team: more.live ? null : `no live members${more.released ? "; checkout released" : ""}`,
    compact: more.compact,
    report: more.report,
  };
  return [
    [span(change, { bold: true }), span(` by @${by}  `), span(`(${instance} · ${worktree})`, { dim: true })],
    ...(stages.length > 0 ? [`  ${pipelineText(stages, to)}`] : []),
    ...Object.entries(rows).flatMap(([label, text]) => (text ? `  ${label.padEnd(9)}${text}` : [])),
  ];
}
