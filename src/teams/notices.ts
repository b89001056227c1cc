import { DONE } from "../definitions/names.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Draft } from "../messages/queue.ts";
import { BOARD } from "../worktrees/board.ts";
import { boardPath } from "./board-file.ts";
import { addressOf, type Cohort, ownerOf, type Rules } from "./cohort.ts";
import type { Flip } from "./flip.ts";
import type { Parts } from "./parts.ts";

type Sender = Pick<Parts, "cohorts" | "fleet" | "queue" | "signals">;

/** Raises a flip's signal, and parks what it has to say to the two members. */
export function announceFlip(parts: Sender, flip: Flip): void {
  const { cohorts, fleet, queue } = parts;
  const { rules, to, compaction } = flip;
  const cohort = cohorts.get(flip.cohort) as Cohort;
  raise(parts, cohort, flip);
  withdrawRewake(parts, cohort, "the stage has been flipped since");
  cohorts.change(cohort.id, { rewake: undefined });
  if (to === DONE) cohorts.finish(cohort.id);

  const flipper = fleet.live.get(flip.agent ?? "");
  if (flipper && compaction)
    queue.add({ ...fromRimz(cohort, flipper, "COMPACT", compaction), gate: "any", header: false, body: "command" });
  const owner = cohorts.seated(cohort, ownerOf(rules, to));
  if (owner && owner !== flipper) queue.add(fromRimz(cohort, owner, "STAGE", noticeText(flip)));
}

/** Tells an owner who has just come back, or come anew, that the stage is still open. */
export function rewake(parts: Sender, cohort: Cohort, owner: Agent, stage: string): void {
  withdrawRewake(parts, cohort, "another has taken its place");
  raise(parts, cohort, { from: stage, to: stage, by: "rimz", at: Date.now() });
  const text =
    `The team resumed at stage ${stage}, which is yours. Nothing flipped since the board's last Progress line: ` +
    `reread ${BOARD} and continue from where it stops.`;
  parts.cohorts.change(cohort.id, { rewake: parts.queue.add(fromRimz(cohort, owner, "STAGE", text)).id });
}

export function noticeText({ rules, from, to, by, note }: Pick<Flip, "rules" | "from" | "to" | "by" | "note">): string {
  const news = from === undefined ? `opened the stage ${to}` : `flipped the stage ${from} -> ${to}`;
  const turn = from === to ? `re-opened ${to}. It is still` : `${news}. ${to} is`;
  return [`@${by} ${turn} yours: pick it up from ${BOARD}.`, `Note: ${note}`, ...channelRule(rules, to)].join("\n\n");
}

function withdrawRewake({ queue }: Sender, { rewake }: Cohort, reason: string): void {
  if (rewake && queue.get(rewake)?.status === "queued") queue.move(rewake, "canceled", reason);
}

function channelRule(rules: Rules, stage: string): string[] {
  if (rules.leader === undefined || rules.leader === ownerOf(rules, stage)) return [];
  return [
    `Your report goes in your stage file and anything for the user to @${rules.leader}; ` +
      "end the turn with the flip and no pane text.",
  ];
}

function fromRimz({ lane }: Cohort, to: Agent, type: string, text: string): Draft {
  return { to, text, lane, address: `@${to.role}`, sender: { origin: "harness", type } };
}

function raise(
  { signals }: Sender,
  cohort: Cohort,
  { from, to, by, note, at }: Pick<Flip, "from" | "to" | "by" | "at"> & { note?: string },
): void {
  const payload = {
    ...{ team: cohort.team, instance: addressOf(cohort), from, to, owner: ownerOf(cohort.rules, to), by, note },
    ...{ board: boardPath(cohort.checkout), at: new Date(at).toISOString() },
  };
  signals.append({ name: "team.stage", source: "team", at, payload });
}
