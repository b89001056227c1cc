/** Both APIs' requests are reduced to a list of these. */
export type Item =
  { kind: "prompt"; text: string; via?: string } | { kind: "reply"; id: unknown } | { kind: "result"; text: string };

export interface Conversation {
  api: "claude" | "codex";
  model: string;
  session: string | undefined;
  /** Set for a subagent. */
  agent: string | undefined;
  items: Item[];
  body: object;
  /** Set for a request that the CLI makes for itself. */
  side: "title" | "compact" | undefined;
}

export interface Prompt extends Pick<Conversation, "api" | "model" | "session" | "agent"> {
  text: string;
  /** The wrapper that Claude put around the text, which is taken off. */
  via: string | undefined;
}

export interface Reply {
  verb: string;
  arg: string;
  /** How long to stream. */
  seconds?: number;
  /** The cached input tokens to report. */
  tokens?: number;
}

export interface Failure {
  status: number;
  /** Set for a usage limit. */
  resetsAt?: number;
}

const REQUESTS_KEPT = 100;

/** Steps for a team's member, whose prompts come from RimZ and from its teammates and so hold none. */
export interface Cue {
  /** As the system prompt names it. */
  role: string;
  /** Found in the prompt. */
  when: RegExp;
  steps: string;
}

export const nowSeconds = () => Math.floor(Date.now() / 1000);

/**
 * The prompt is the script. It is echoed as `echo #N: …` unless it holds steps, which run in order, as in
 * `[[slow 2]] [[sh make]] [[say done]]`:
 *
 * - `[[say TEXT]]` ends the turn; `[[slow SECONDS]]` streams that long; `[[tokens N]]` fills the context.
 * - `[[sh CMD]]` runs a shell tool; `[[risky CMD]]` also makes Codex ask for approval (Claude asks for any write).
 * - `[[ask QUESTION]]` and `[[plan]]` need Plan mode, but for Claude's `ask`; `[[askasync QUESTION]]` is Codex's.
 * - `[[draft TEXT]]` writes Claude's plan file, which its `[[plan]]` then presents.
 * - `[[agent PROMPT]]` starts a subagent, whose steps are written `((sh sleep 2))`; `[[tool NAME JSON]]` calls any tool.
 * - `[[error STATUS TIMES]]` fails that many requests, by default all; `[[limit SECONDS]]` is a usage limit.
 *
 * A prompt that one of the `cues` fits is given that cue's steps.
 */
export class Script {
  readonly prompts: Prompt[] = [];
  readonly results: string[] = [];
  readonly cues: Cue[] = [];
  readonly requests: Pick<Conversation, "api" | "session" | "side" | "body">[] = [];
  private readonly seen = new Set<string>();
  private readonly failures = new Map<string, { count: number; since: number }>();
  private serial = 0;

  answer(talk: Conversation): Reply | Failure {
    if (this.requests.push(talk) > REQUESTS_KEPT) this.requests.shift();
    if (talk.side === "title") return { verb: "say", arg: '{"title":"Mock title"}' };
    if (talk.side === "compact") return { verb: "say", arg: `<summary>Mock summary #${++this.serial}</summary>` };
    this.record(talk);
    return this.nextStep(talk);
  }

  /** A retried request records nothing; a text that was submitted twice is recorded twice. */
  private record({ api, model, session, agent, items }: Conversation): void {
    const last = items.findLastIndex((item) => item.kind === "reply");
    const fresh = items.slice(last + 1).filter((item) => item.kind === "prompt");
    for (const item of items.slice(last + 1)) if (item.kind === "result") this.results.push(item.text);
    for (const [index, { text, via }] of fresh.entries()) {
      // Claude adds a newline when it merges prompts.
      const key = JSON.stringify([api, session, agent, items[last], index, text.trimEnd()]);
      if (!this.seen.has(key)) this.prompts.push({ api, model, session, agent, text, via });
      this.seen.add(key);
    }
  }

  /** The newest prompt's steps, less one tool step for each tool result since. */
  private nextStep({ items, session, body }: Conversation): Reply | Failure {
    const at = items.findLastIndex((item) => item.kind === "prompt");
    const text = items.findLast((item) => item.kind === "prompt")?.text ?? "";
    let done = items.slice(at).filter((item) => item.kind === "result").length;
    const reply: Reply = {
      verb: "say",
      arg: `echo #${++this.serial}: ${text.replace(/\[\[|\]\]/g, "").slice(0, 200)}`,
    };
    for (const [, verb = "", arg = ""] of this.stepsFor(text, body).matchAll(/\[\[(\w+)(?: (.*?))?\]\](?!\])/gs)) {
      if (verb === "tokens") {
        reply.tokens = Number(arg);
      } else if (verb === "slow") {
        reply.seconds = done ? 0 : Number(arg || 5);
      } else if (verb === "error" || verb === "limit") {
        const failure = !done && this.failure(JSON.stringify([session, at, text.trimEnd()]), verb, arg);
        if (failure) return failure;
      } else if (verb === "say" || done-- === 0) {
        return { ...reply, verb, arg };
      }
    }
    return reply;
  }

  private stepsFor(prompt: string, body: object): string {
    const fits = ({ role, when }: Cue): boolean =>
      when.test(prompt) && JSON.stringify(body).includes(`You are @${role} in the team `);
    return this.cues.find(fits)?.steps ?? prompt;
  }

  private failure(turn: string, verb: "error" | "limit", arg: string): Failure | undefined {
    const failed = this.failures.get(turn) ?? { count: 0, since: nowSeconds() };
    this.failures.set(turn, failed);
    const [first, times = Infinity] = arg.split(" ").filter(Boolean).map(Number);
    if (verb === "error") return ++failed.count <= times ? { status: first ?? 500 } : undefined;
    const resetsAt = failed.since + (first ?? 3600);
    return nowSeconds() < resetsAt ? { status: 429, resetsAt } : undefined;
  }
}
