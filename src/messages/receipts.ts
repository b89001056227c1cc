import type { AgentEvent } from "../adapters/events.ts";
import { adapterFor } from "../adapters/registry.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { Emitter } from "../os/emitter.ts";
import { fingerprint } from "./envelope.ts";
import { isTyped, type Message, type Write } from "./message.ts";
import type { Queue } from "./queue.ts";

/** A prompt that an agent took. */
export interface Prompted {
  agent: Agent;
  turn: number | undefined;
  at: number;
  /** The messages that it was made of. */
  messages: Message[];
  /** The prompt, where it is more than those: typed in the pane, or given at the launch. */
  typed: string | undefined;
}

/** A hook's time is its file's, and the kernel's clock for files runs a tick behind. */
const CLOCK_SLACK_MS = 20;

/** Marks a message delivered when its agent says that it has it, and on no other evidence. */
export class Receipts {
  /** Fires inside the transaction. For an agent with no hooks it can fire again after a restart, with the same time. */
  readonly prompted = new Emitter<Prompted>();

  constructor(
    private readonly queue: Queue,
    private readonly fleet: Fleet,
  ) {
    fleet.observed.on(({ agent, event }) => this.observe(agent, event));
  }

  /** For messages that the agent's transcript shows, and whose hook never came. */
  acceptRecorded(agent: Agent, messages: Message[]): void {
    this.fleet.write(() => this.accept(agent, messages, messages[0]?.write?.recordedAt ?? Date.now(), undefined));
  }

  private observe(agent: Agent, event: AgentEvent): void {
    if (event.type === "prompt_recorded" && agent.reported) {
      for (const { id, status, write } of this.match(agent, event.prompt, event.at).messages) {
        if (status === "sent") this.queue.change(id, { write: { ...(write as Write), recordedAt: event.at } });
      }
    } else if ((event.type === "turn_started" || event.type === "prompt_recorded") && event.prompt !== undefined) {
      const { messages, isAll } = this.match(agent, event.prompt, event.at + CLOCK_SLACK_MS);
      this.accept(agent, messages, event.at, isAll ? undefined : event.prompt);
    } else if (event.type === "compaction_started") {
      const command = adapterFor(agent.kind)?.composer.compact?.command;
      const asked = this.queue
        .openFor(agent.id)
        .find(
          ({ id, body, status }) =>
            body === "command" && status === "sent" && this.queue.textOf(id).trim().split(/\s/, 1)[0] === command,
        );
      if (asked) this.queue.move(asked.id, "delivered", "compaction started", { deliveredAt: event.at });
    }
  }

  private match(agent: Agent, prompt: string, at: number): { messages: Message[]; isAll: boolean } {
    const typed = [...this.queue.openFor(agent.id), ...this.queue.givenUp(agent.id)].flatMap((message) => {
      const { write, status } = message;
      if (!write || write.at > at) return [];
      const print = this.queue.fingerprintOf(message);
      return { message, print, isSent: Number(status === "sent"), at: write.at };
    });
    if (typed.length === 0) return { messages: [], isAll: false };
    // One message can begin with another, or have the very same words. Then it is the last one submitted.
    typed.sort((a, b) => b.print.length - a.print.length || b.isSent - a.isSent || b.at - a.at);
    let rest = fingerprint(prompt);
    // Each takes its part out of the prompt, so that one prompt cannot settle both.
    const found = typed.filter(({ print, message }) => {
      // With no header it could be any words of the user's, unless it was left there for them to finish.
      const isOpening = isTyped(message) && !message.enter && rest.startsWith(print);
      if (!message.header && rest !== print && !isOpening) return false;
      const start = rest.indexOf(print);
      if (start >= 0) rest = rest.slice(0, start) + rest.slice(start + print.length);
      return start >= 0;
    });
    const messages = found.map(({ message }) => message).sort((a, b) => a.order - b.order);
    return { messages, isAll: messages.length > 0 && rest === "" };
  }

  private accept(agent: Agent, matched: Message[], at: number, typed: string | undefined): void {
    const turn = this.fleet.turns.current(agent.id) ?? this.fleet.turns.latest(agent.id)?.id;
    const messages = matched.map(({ id }) => this.queue.move(id, "delivered", undefined, { deliveredAt: at, turn }));
    this.prompted.emit({ agent, turn, at, messages, typed });
  }
}
