import { basename } from "node:path";
import type { Threshold } from "../config/kinds.ts";
import { DONE } from "../definitions/names.ts";
import { type Agent, contextTokens } from "../fleet/agent.ts";
import { compactCommand } from "../messages/compaction.ts";
import { hasFinished } from "../messages/gate.ts";
import { formatCount } from "../term/format.ts";
import { stageIn } from "../worktrees/board.ts";
import { openBoard } from "./board-file.ts";
import { entryOf } from "./board-text.ts";
import { addressOf, type Cohort, isHandOff, ownerOf, type Rules } from "./cohort.ts";
import { flipText } from "./ledger.ts";
import type { Parts } from "./parts.ts";
import { signerOf } from "./select.ts";
import { formatStamp } from "./stamp.ts";

/** A flip as it was decided: all that is needed to carry it out, by this server or the next. */
export interface Flip {
  /** The call's id. */
  id: string;
  cohort: string;
  team: string;
  lane: string;
  rules: Rules;
  from: string | undefined;
  to: string;
  /** A role, another agent's pet name, or `user`. */
  by: string;
  /** The agent that flipped, whether a member or not. */
  agent: string | undefined;
  note: string;
  at: number;
  /** The command that compacts the flipper's context. */
  compaction: string | undefined;
}

export interface FlipRequest {
  id: string;
  cohort: Cohort;
  me: Agent | undefined;
  member: Agent | undefined;
  stage: string;
  note: string;
}

export type FlipReceipt = ReturnType<typeof decideFlip>;

/** Inside the call's transaction. `BoardEdits.finish` carries it out. */
export function decideFlip(parts: Parts, { id, cohort, me, member, stage: to, note }: FlipRequest) {
  const { cohorts, edits, errands, settings } = parts;
  const { team, rules, checkout, lane } = cohort;
  const board = openBoard(checkout).text;
  const written = stageIn(board)?.name;
  const from = cohort.foundDone && written === DONE ? undefined : written;
  const [by, owner, at] = [signerOf(me, member), ownerOf(rules, to), Date.now()];
  const mayCompact = member && member === me && to !== DONE && isHandOff(rules, member.role, from, to);
  const threshold = rules.roles.find(({ role }) => role === by)?.flipCompact;
  const compact = mayCompact && threshold ? compactionOf(parts, member, threshold) : undefined;

  const entry = entryOf(formatStamp(at, settings.config.timezone), by, flipText(from, to, note));
  const flip = { id, cohort: cohort.id, team, lane, rules, from, to, by, agent: me?.id, note, at };
  const edit = { section: "Progress", entry, stage: { name: to, owner } } as const;
  edits.begin(checkout, board, edit, { ...flip, compaction: compact?.command });

  const isLive = cohorts.membersOf(cohort).length > 0;
  return {
    ...{ instance: addressOf(cohort), worktree: basename(checkout), stages: rules.stages, from: from ?? null, to, by },
    owner: owner === undefined ? null : { role: owner, notice: noticeOf(parts, cohorts.seated(cohort, owner), me) },
    compact: compact?.outcome ?? null,
    report: errands.outlook(cohort, from, to) ?? null,
    live: isLive,
    released: !isLive && to === DONE,
  };
}

function isAtRest({ queue }: Parts, agent: Agent): boolean {
  return hasFinished(agent, queue.openFor(agent.id), "done", Date.now());
}

function noticeOf(parts: Parts, owner: Agent | undefined, me: Agent | undefined) {
  if (!owner) return "absent" as const;
  if (owner.id === me?.id) return "own" as const;
  return isAtRest(parts, owner) ? ("sent" as const) : ("parked" as const);
}

/** Undefined below the threshold, and while the size of the context is not known. */
function compactionOf(parts: Parts, member: Agent, threshold: Threshold) {
  if (threshold === "off") return undefined;
  const tokens = contextTokens(member);
  const limit = "tokens" in threshold ? threshold.tokens : (threshold.percent * (member.details.window ?? NaN)) / 100;
  if (tokens === 0 || !(tokens >= limit)) return undefined;
  const command = compactCommand(member, parts.settings.config["harness.compact_instruction"]);
  if (command === undefined) return { outcome: `skipped: ${member.kind} has no command for it` };
  if (member.pane === undefined) return { outcome: "skipped: you have no pane" };
  if (parts.queue.openFor(member.id).some(({ id }) => parts.queue.textOf(id) === command))
    return { outcome: "skipped: one is queued already" };
  const sizes = `${formatCount(tokens)} tokens, over ${formatCount(Math.round(limit))}`;
  return { command, outcome: isAtRest(parts, member) ? "sent" : `queued for you: ${sizes}` };
}
