import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { Emitter } from "../os/emitter.ts";
import type { Store } from "../store/store.ts";
import { envelope, fingerprint } from "./envelope.ts";
import { isOpen, isSystem, isTyped, type Message, type MessageStatus, type Terms } from "./message.ts";

export interface Draft
  extends Partial<Terms>,
    Pick<Message, "address" | "lane" | "sender">,
    Partial<Pick<Message, "header" | "body" | "wait" | "order">> {
  /** Without one, the message is stored as errored. */
  to: Agent | undefined;
  text: string;
}

/** What is remembered of an agent's input box between two messages. */
interface ComposerState {
  /** The user's draft, which we put away and have not brought back yet. */
  draftAside?: string | undefined;
  /** The size of the context at which smart compaction last acted. */
  compactedAt?: number;
}

const MAX_TIMELINE = 40;
const LATE_RECEIPT_MS = 3_600_000;

/** Every message of the room, with the open ones in memory. Each change is a transaction, or joins the open one. */
export class Queue {
  /** Fires inside the transaction, for each new message and each change to one. */
  readonly changed = new Emitter<Message>();
  /** The queued messages of an ended agent for which this holds stay queued, until `handOver` or `archiveFor`. */
  mayReturn = (_: Agent): boolean => false;
  private readonly open = new Map<string, Message[]>();
  private readonly wordings = new Map<string, { envelope: string; fingerprint?: string }>();
  private readonly composers: Map<string, ComposerState>;

  constructor(
    private readonly store: Store,
    private readonly fleet: Fleet,
  ) {
    for (const message of this.load("status IN ('queued', 'claimed', 'sent') ORDER BY seq")) this.index(message);
    const composers = store.db.query("SELECT agent, record FROM composers").values() as [string, string][];
    this.composers = new Map(composers.map(([agent, record]) => [agent, JSON.parse(record)]));
    fleet.left.on((agent) => {
      const { id, ended } = agent;
      const heir = fleet.heirOf(id);
      if (heir) this.handOver(id, heir.id, "its agent was restarted");
      this.archiveFor(id, `its agent ended: ${ended?.cause}`, this.mayReturn(agent) ? isTyped : isOpen);
      if (this.composers.delete(id)) store.db.query("DELETE FROM composers WHERE agent = ?").run(id);
    });
  }

  /** The agents that have open messages. */
  get recipients(): string[] {
    return [...this.open.keys()];
  }

  /** In the order in which they are to go. */
  openFor(agent: string): readonly Message[] {
    return this.open.get(agent) ?? [];
  }

  get(id: string): Message | undefined {
    return this.load("id = ?", id)[0];
  }

  textOf(id: string): string {
    return String(this.store.db.query("SELECT text FROM message_texts WHERE id = ?").values(id)[0]?.[0] ?? "");
  }

  envelopeOf(message: Message): string {
    return this.wordingOf(message).envelope;
  }

  fingerprintOf(message: Message): string {
    const wording = this.wordingOf(message);
    wording.fingerprint ??= fingerprint(wording.envelope);
    return wording.fingerprint;
  }

  /** Messages that were typed and then given up on, which the agent may yet turn out to have taken. */
  givenUp(agent: string): Message[] {
    const clause =
      "agent = ? AND status IN ('timed_out', 'canceled', 'errored') AND record ->> '$.write.at' > ? ORDER BY seq";
    return this.load(clause, agent, Date.now() - LATE_RECEIPT_MS);
  }

  /** Messages whose sender may still be waiting for the reply. */
  awaited(): Message[] {
    const turns = [...this.fleet.live.keys()].flatMap((agent) => this.fleet.turns.current(agent) ?? []);
    return this.load("record ->> '$.wait.turn' IN (SELECT value FROM json_each(?))", JSON.stringify(turns));
  }

  add({ to, text, ...draft }: Draft): Message {
    return this.fleet.write(() => {
      const { db } = this.store;
      const [[last] = []] = db.query("SELECT max(seq) FROM messages").values();
      const at = Date.now();
      const status = to && !to.ended ? "queued" : "errored";
      const error = status === "errored" ? "no agent answers to that address" : undefined;
      const message: Message = {
        ...{ mode: "park", gate: "done", force: false, enter: true, after: [], header: true, body: "prompt" },
        order: Number(last ?? 0) + 1,
        ...draft,
        // Bun's version 7 ids rise within one millisecond too.
        id: `msg_${Bun.randomUUIDv7().replaceAll("-", "").slice(0, 20)}`,
        ...{ agent: to?.id, kind: to?.kind, agentName: to?.name ?? to?.petName },
        ...{ status, error, enqueuedAt: at, updatedAt: at, attempts: 0, unconfirmed: 0 },
        timeline: [{ method: status, at, attempts: 0, reason: error }],
      };
      const row = [message.id, to?.id ?? "", message.lane, Number(isSystem(message)), status, JSON.stringify(message)];
      db.query("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)").run(...row);
      db.query("INSERT INTO message_texts VALUES (?, ?)").run(message.id, text);
      return this.announce(message);
    });
  }

  /** Changes a record. With `note`, its timeline says so. */
  change(id: string, changes: Partial<Message>, note?: { method: string; reason?: string | undefined }): Message {
    return this.fleet.write(() => {
      const message = { ...(this.get(id) as Message), ...changes, updatedAt: Date.now() };
      const entry = note ? [{ ...note, at: message.updatedAt, attempts: message.attempts }] : [];
      message.timeline = [...message.timeline, ...entry].slice(-MAX_TIMELINE);
      const update = this.store.db.query("UPDATE messages SET status = ?, record = ? WHERE id = ?");
      update.run(message.status, JSON.stringify(message), id);
      return this.announce(message);
    });
  }

  move(id: string, status: MessageStatus, reason?: string, changes: Partial<Message> = {}): Message {
    const error = status === "delivered" ? { error: undefined } : reason && !isOpen({ status }) && { error: reason };
    return this.change(id, { status, ...error, ...changes }, { method: status, reason });
  }

  setText(id: string, text: string): void {
    this.store.db.query("UPDATE message_texts SET text = ? WHERE id = ?").run(text, id);
  }

  composerOf(agent: string): ComposerState {
    return this.composers.get(agent) ?? {};
  }

  noteComposer(agent: string, changes: ComposerState): void {
    const state = { ...this.composerOf(agent), ...changes };
    this.composers.set(agent, state);
    this.store.db.query("INSERT OR REPLACE INTO composers VALUES (?, ?)").run(agent, JSON.stringify(state));
  }

  archiveFor(agent: string, reason: string, matches: (message: Message) => boolean = isOpen): void {
    for (const { id } of this.openFor(agent).filter(matches)) this.move(id, "archived", reason);
  }

  /** What has been typed may have arrived, so only the rest follows an agent to the one that takes its place. */
  handOver(from: string, to: string, reason: string): void {
    const note = { method: "queued", reason };
    for (const message of [...this.open.values()].flat()) {
      const after = message.after.map((each) => (each.agent === from ? { ...each, agent: to } : each));
      if (!Bun.deepEquals(after, message.after)) this.change(message.id, { after });
      if (message.agent !== from || message.status !== "queued") continue;
      this.index({ ...message, status: "archived" });
      this.store.db.query("UPDATE messages SET agent = ? WHERE id = ?").run(to, message.id);
      this.change(message.id, { agent: to }, note);
    }
  }

  /** Kept while a message is being typed, since a long one takes many milliseconds to work through. */
  private wordingOf(message: Message): { envelope: string; fingerprint?: string } {
    const wording = this.wordings.get(message.id) ?? { envelope: envelope(message, this.textOf(message.id)) };
    if (isTyped(message)) this.wordings.set(message.id, wording);
    return wording;
  }

  private announce(message: Message): Message {
    if (!isTyped(message)) this.wordings.delete(message.id);
    this.index(message);
    if (message.agent) this.fleet.hold(message.agent, "message", this.openFor(message.agent).length);
    this.changed.emit(message);
    return message;
  }

  private index(message: Message): void {
    if (message.agent === undefined) return;
    const others = this.openFor(message.agent).filter(({ id }) => id !== message.id);
    if (isOpen(message)) others.splice(others.findLastIndex(({ order }) => order <= message.order) + 1, 0, message);
    if (others.length > 0) this.open.set(message.agent, others);
    else this.open.delete(message.agent);
  }

  private load(clause: string, ...values: (string | number)[]): Message[] {
    const rows = this.store.db.query(`SELECT record FROM messages WHERE ${clause}`).values(...values);
    return rows.map(([record]) => JSON.parse(record as string));
  }
}
