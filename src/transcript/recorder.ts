import type { AgentEvent } from "../adapters/events.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { TurnRecord } from "../fleet/turns.ts";
import { envelope } from "../messages/envelope.ts";
import type { Sender } from "../messages/message.ts";
import type { Queue } from "../messages/queue.ts";
import type { Prompted, Receipts } from "../messages/receipts.ts";
import type { Emitter } from "../os/emitter.ts";
import type { Runs } from "../runs/runs.ts";
import type { Store } from "../store/store.ts";
import { ownerOf } from "../teams/cohort.ts";
import type { Flip } from "../teams/flip.ts";
import { type Party, SCOPES } from "./entry.ts";
import type { Draft, Log } from "./log.ts";

export interface Sources {
  store: Store;
  fleet: Fleet;
  directory: Pick<Directory, "laneOf">;
  queue: Queue;
  receipts: Receipts;
  runs: Pick<Runs, "of">;
  flipped: Emitter<Flip>;
}

const USER: Party = { origin: "human" };
/** An agent that is typed by hand is found a moment after it has started. */
const FINDING_MS = 5000;
const PASTE_TAGS = /<\/?pasted_content[^>\n]*>\n?/g;
const USER_HEADER = /^Type: USER_MESSAGE\nFrom: @user\nContent:\n/;

/** Writes each prompt, reply, ask, answer and flip to the log, in the transaction of the event that tells of it. */
export class Recorder {
  constructor(
    private readonly sources: Sources,
    private readonly log: Log,
  ) {
    const { fleet, receipts } = sources;
    sources.flipped.on((flip) => this.flip(flip));
    receipts.prompted.on((prompted) => this.prompt(prompted));
    fleet.turns.ended.on(({ agent, turn }) => this.endTurn(agent, turn));
    fleet.observed.on(({ agent, event }) => {
      if (event.source === "transcript" && predates(agent, event.at)) return;
      if (event.type === "asked") this.ask(agent, event);
      else if (event.type === "answered") this.answer(agent, event);
      else if (event.type === "replied" || event.type === "turn_ended") this.lateReply(agent, event.at);
    });
  }

  private prompt({ agent, turn, at, messages, typed }: Prompted): void {
    if (!agent.reported && predates(agent, at)) return;
    let rest = typed?.includes("<pasted_content") ? typed.replace(PASTE_TAGS, "") : typed;
    const drafts: Pick<Draft, "key" | "from" | "text" | "at" | "message" | "deliveredAt">[] = [];
    for (const message of messages) {
      const { id, sender, enqueuedAt } = message;
      const text = this.sources.queue.textOf(id);
      rest = rest?.replace(envelope(message, text), "");
      drafts.push({ key: id, from: partyOf(sender), text, at: enqueuedAt, message: id, deliveredAt: at });
    }
    const text = rest?.trim().replace(USER_HEADER, "");
    if (text) drafts.push({ key: `typed ${agent.id} ${at} ${Bun.hash(text)}`, from: this.typistOf(agent), text, at });
    for (const [place, draft] of drafts.entries()) {
      // Without hooks a prompt is read again after a restart, when its messages no longer match it.
      const key = agent.reported ? draft.key : `prompt ${agent.id} ${at} ${place}`;
      const [quiet, opener] = [draft.from.origin === "harness", this.log.openerOf(turn)];
      const thread = opener?.quiet && !quiet ? undefined : opener?.id;
      this.add(agent, { ...draft, key, kind: "prompt", to: partyOf(agent), quiet, turn, thread });
    }
  }

  /** The prompt that one agent launches another with is its own. */
  private typistOf({ id, parent }: Agent): Party {
    const isFirst = this.log.listsOf([SCOPES.agent(id)], true).length === 0;
    const launcher = isFirst ? (parent ?? this.sources.runs.of(id)?.launcher) : undefined;
    return launcher === undefined ? USER : { origin: "agent", id: launcher };
  }

  private endTurn(agent: Agent, turn: TurnRecord): void {
    const error = turn.outcome === "interrupted" ? "interrupted" : (turn.error ?? undefined);
    // A turn can count as ended only a while after the agent has spoken its last.
    const at = agent.activity.turn?.outcome?.at ?? Math.min(turn.endedAt ?? Infinity, Date.now());
    if (turn.reply || error) this.reply(agent, turn, at, error);
    if (turn.reply) return;
    const insert = this.sources.store.db.query("INSERT INTO transcript_silent_turns VALUES (?, ?, ?)");
    insert.run(agent.id, turn.startedAt, turn.id);
  }

  /** A turn's reply can be read after the turn has ended, and even after the next has begun. */
  private lateReply(agent: Agent, at: number): void {
    const { store, fleet } = this.sources;
    const sql = "SELECT turn FROM transcript_silent_turns WHERE agent = ? AND started_at <= ? ORDER BY started_at DESC";
    const silent = store.db.query<{ turn: number }, [string, number]>(`${sql} LIMIT 1`).get(agent.id, at);
    const turn = silent && fleet.turns.get(silent.turn);
    if (!turn?.reply) return;
    this.reply(agent, turn, at, undefined);
    const remove = store.db.query("DELETE FROM transcript_silent_turns WHERE (agent, started_at, turn) = (?, ?, ?)");
    remove.run(agent.id, turn.startedAt, turn.id);
  }

  private reply(agent: Agent, { id, reply }: TurnRecord, at: number, error: string | undefined): void {
    const opener = this.log.openerOf(id);
    this.add(agent, {
      ...{ key: `${reply ? "reply" : "end"} ${id}`, kind: "reply", at },
      ...{ from: partyOf(agent), to: opener?.from, text: reply ?? "", error },
      ...{ thread: opener?.id, replyTo: opener?.message, quiet: opener?.quiet },
    });
  }

  private ask(agent: Agent, { ask, call, child, at }: AgentEvent & { type: "asked" }): void {
    const { turns } = this.sources.fleet;
    const opener = this.log.openerOf(turns.current(agent.id) ?? turns.latest(agent.id)?.id);
    this.add(agent, {
      ...{ key: `ask ${agent.id} ${at} ${call} ${child}`, kind: "ask", at, from: partyOf(agent), to: USER },
      ...{ text: ask.text, ask: { kind: ask.kind, call, child }, questions: ask.questions },
      thread: opener?.quiet ? undefined : opener?.id,
    });
  }

  private answer(agent: Agent, { answers, call, child, at }: AgentEvent & { type: "answered" }): void {
    const asked = this.log
      .recentAsks(agent.id)
      .find(
        (entry) => entry.at <= at && entry.ask?.child === child && (call === undefined || entry.ask?.call === call),
      );
    if (!asked) return;
    const { id, ask, questions, thread = id } = asked;
    const by = agent.activity.ledger.findLast((entry) => entry.call === ask?.call && entry.child === child)?.by;
    const from: Party = by === undefined ? USER : { origin: "agent", id: by };
    this.add(agent, {
      ...{ key: `answer ${id}`, kind: "answer", at, from, to: partyOf(agent), text: answers.join("\n") },
      ...{ ask, questions, answers, answerTo: id, thread },
    });
  }

  private flip({ id, agent, lane, team, rules, from, to, by, note, at }: Flip): void {
    const stage = { team, from, to, owner: ownerOf(rules, to), by };
    this.log.add({
      ...{ key: `flip ${id}`, kind: "flip", at, lane, text: note, stage, agent },
      from: agent === undefined ? USER : { origin: "agent", id: agent },
      scopes: [SCOPES.room, SCOPES.lane(lane), ...(agent === undefined ? [] : [SCOPES.agent(agent)])],
    });
  }

  /** Both sides of an exchange see it, and so do their lanes. */
  private add(agent: Agent, draft: Omit<Draft, "lane" | "scopes" | "agent">): void {
    const { fleet, directory } = this.sources;
    const peers = [draft.from, draft.to].flatMap((party) =>
      party?.origin === "agent" && party.id !== agent.id ? (fleet.record(party.id) ?? []) : [],
    );
    const sides = [agent, ...peers];
    const places = sides.some(({ parent }) => parent !== undefined)
      ? [SCOPES.subagents]
      : [SCOPES.room, ...sides.map((side) => SCOPES.lane(directory.laneOf(side)))];
    const scopes = [...places, ...sides.map(({ id }) => SCOPES.agent(id))];
    this.log.add({ ...draft, agent: agent.id, lane: directory.laneOf(agent), scopes });
  }
}

function partyOf(side: Agent | Sender): Party {
  return "id" in side ? { origin: "agent", id: side.id } : { origin: side.origin };
}

/** A resumed session's record is full of what was said before this agent was here. */
function predates({ registeredAt, launch }: Agent, at: number): boolean {
  return at < registeredAt - (launch ? 0 : FINDING_MS);
}
