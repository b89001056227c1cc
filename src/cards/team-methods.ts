import * as v from "valibot";
import { waysOutOfHold } from "../launch/cohorts.ts";
import { UserError } from "../os/errors.ts";
import { roomPaths } from "../room/paths.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import { boardPath } from "../teams/board-file.ts";
import { addressOf, type Cohort } from "../teams/cohort.ts";
import { type DefinitionJson, teamsJson } from "../teams/definition-json.ts";
import { isDone, ownProgress, ownResult } from "../teams/ledger.ts";
import { memoryOf } from "../teams/memory.ts";
import type { Parts as TeamParts } from "../teams/parts.ts";
import { awaitedCohort, catalogueFor, holdingCohorts, inLane, liveCohort, Target, Word } from "../teams/select.ts";
import { readBoard } from "../worktrees/board.ts";
import { stageOf } from "../worktrees/verdict.ts";
import { type Card, paneOf } from "./card.ts";
import type { Cards } from "./cards.ts";
import { needy, pipelineOf, stateOf } from "./cohort.ts";
import { type CohortJson, cohortJson, type StageJson, stageJson } from "./cohort-json.ts";

type Parts = Pick<
  TeamParts,
  "boards" | "cohorts" | "directory" | "fleet" | "places" | "room" | "settings" | "waits"
> & {
  cards: Cards;
};

export type TeamJson = DefinitionJson & { instances: CohortJson[] };

/** What a waiter is told of a cohort. `key` changes when any of it does that is worth a line. */
export interface CohortNews {
  id: string;
  key: string;
  status: "pending" | "completed" | "failed";
  state: ReturnType<typeof stateOf>;
  stage: StageJson;
  needy: string[];
  result: string | null;
}

const MOST_AWAITED = 200;

export function teamMethods(parts: Parts) {
  const { cards, cohorts, boards, places, room, settings, waits } = parts;
  const confined = { confined: true };
  const cardsOf = (cohort: Cohort): Card[] => cohorts.membersOf(cohort).map((member) => cards.of(member));
  const nameOf = ({ agent }: Card): string => `@${agent.role ?? agent.name ?? agent.petName}`;
  cards.changed.on(() => waits.lookAgain());

  function present(cohort: Cohort, withMemory: boolean): CohortJson {
    const pipeline = pipelineOf(cohorts, cohort, boards.look(cohort.checkout));
    return cohortJson({
      ...{ cohort, pipeline, members: cardsOf(cohort), place: places.of(cohort.checkout), handleOf: nameOf },
      ...{ memory: withMemory ? memoryOf(cohort) : [], shared: roomPaths(room.state).shared, config: settings.config },
    });
  }

  function newsOf(id: string): CohortNews {
    const cohort = cohorts.get(id);
    if (!cohort) throw new UserError("failed", "that cohort is not known here", { fix: "see `rimz teams list`" });
    const progress = ownProgress(cohort, boards.of(cohort.checkout));
    const members = cardsOf(cohort);
    const status = isDone(progress) ? "completed" : members.length === 0 ? "failed" : "pending";
    const [stage, names] = [stageJson(pipelineOf(cohorts, cohort, progress)), needy(members).map(nameOf).sort()];
    const result = status === "completed" ? (ownResult(cohort, readBoard(cohort.checkout)) ?? null) : null;
    const key = JSON.stringify([status, stage?.name, stage?.owner, stage?.owner_live, names]);
    return { id, key, status, state: stateOf(members), stage, needy: names, result };
  }

  function select(target: Target, caller: Caller) {
    const cohort = awaitedCohort(parts, target, caller);
    boards.look(cohort.checkout);
    return { id: cohort.id, instance: addressOf(cohort), board: boardPath(cohort.checkout) };
  }

  function holdOf(cohort: Cohort): { message: string; fix: string } {
    const instance = addressOf(cohort);
    const message = `${instance} is stopped at ${stageOf(cohort.checkout)}, and still holds its checkout`;
    return { message, fix: waysOutOfHold(instance) };
  }

  return {
    "teams.holds": method(v.object({}), () => holdingCohorts(parts).map(holdOf), confined),

    /** Every team, one team, or those that are live in a lane. */
    "teams.list": method(
      v.object({ team: v.optional(Word), lane: v.optional(Word), withMemory: v.boolean() }),
      ({ team, lane, withMemory }, { caller }): TeamJson[] => {
        const live = cohorts.live.filter((cohort) => team === undefined || cohort.team === team);
        const shown = lane === undefined ? live : inLane(parts, live, lane);
        if (lane !== undefined && shown.length === 0) {
          const hold = inLane(parts, holdingCohorts(parts), lane)
            .filter((it) => it.team === team)
            .map(holdOf)[0];
          if (hold) throw new UserError("failed", hold.message, hold);
        }
        const instances = shown.map((cohort) => ({ team: cohort.team, instance: present(cohort, withMemory) }));
        return teamsJson(catalogueFor(parts, caller).teams(), { team, lane }, instances, live);
      },
      confined,
    ),

    "teams.select": method(
      v.object({ targets: v.pipe(v.array(Target), v.maxLength(MOST_AWAITED)) }),
      ({ targets }, { caller }) => targets.map((target) => select(target, caller)),
      confined,
    ),

    /** Blocks until there is news of a cohort since the `key` that the caller has seen, or gives none at the deadline. */
    "teams.watch": method(
      v.object({
        seen: v.pipe(v.array(v.object({ id: Word, key: v.string() })), v.maxLength(MOST_AWAITED)),
        deadline: v.optional(v.number()),
      }),
      ({ seen, deadline = Infinity }) => {
        // For a file system that tells of no changes.
        for (const { id } of seen) boards.look(cohorts.get(id)?.checkout ?? places.root);
        return waits.until(() => {
          const news = seen.flatMap(({ id, key }) => [newsOf(id)].filter((each) => each.key !== key));
          return news.length > 0 || Date.now() >= deadline ? news : undefined;
        }, deadline);
      },
      confined,
    ),

    "teams.focus": method(Target, async (target, { caller }) => {
      const cohort = liveCohort(parts, target, caller);
      const members = cardsOf(cohort);
      const leader = members.find(({ agent }) => agent.role !== undefined && agent.role === cohort.rules.leader);
      const pressing = needy(members).sort((a, b) => Number(a.status === "paused") - Number(b.status === "paused"));
      const card = pressing[0] ?? leader ?? members[0];
      const pane = card && paneOf(card);
      if (pane === undefined)
        throw new UserError("failed", `${addressOf(cohort)} has no pane yet`, { fix: "try again in a moment" });
      await room.session.focus(pane);
    }),
  };
}
