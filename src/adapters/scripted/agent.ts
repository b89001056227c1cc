import { createInterface, type Interface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { plainText } from "../../term/sanitize.ts";
import type { Ask, Fact, TurnError } from "../events.ts";
import { hookArgv } from "../hook-command.ts";
import { PASTED_BREAK, PROMPT } from "./composer.ts";
import { pagesOf, readAnswer } from "./dialogs.ts";
import { pastesAsOneLine } from "./input.ts";
import { parseAsk, parseScript, STEP_HELP, type Step } from "./script.ts";

export interface Options {
  prompt: string | undefined;
  model: string | undefined;
  effort: string | undefined;
  yolo: boolean;
  /** The session to go on with. */
  resume: string | undefined;
}

const HOOK = hookArgv({ kind: "scripted", route: "pane" });
const WINDOW = 200_000;
const TOOL_MS = 700;
const TOOLS = ["Read", "Edit", "Grep", "Edit", "Bash"];
const FILES = ["src/ledger.ts", "src/rates.ts", "src/worker.ts", "test/ledger.test.ts"];

class TurnFailure extends Error {
  constructor(readonly error: TurnError) {
    super(error.label);
  }
}

/** A real process in a real pane that acts out its prompts. It calls no model, and runs and changes nothing. */
export class ScriptedAgent {
  private session: string;
  private readonly terminal: Interface = createInterface({
    input: pastesAsOneLine(),
    output: process.stdout,
    terminal: true,
  });
  /** Lines typed during a turn wait for its end. */
  private readonly typed: string[] = [];
  private wake: (() => void) | undefined;
  private turn: AbortController | undefined;
  private reply: string | undefined;
  private isAsking = false;
  private tokens = 0;
  private costUsd = 0;
  private calls = 0;

  constructor(private readonly options: Options) {
    this.session = options.resume ?? crypto.randomUUID();
    this.terminal.on("line", (line) => {
      this.typed.push(line.replaceAll(PASTED_BREAK, "\n"));
      if (!this.isAsking) this.showPrompt();
      this.wake?.();
    });
    this.terminal.on("close", () => process.exit(0));
    this.terminal.on("SIGINT", () => (this.turn ? this.turn.abort() : process.exit(0)));
    process.stdin.on("data", (keys) => String(keys) === "\x1b" && this.turn?.abort());
  }

  async run(): Promise<never> {
    this.showPrompt();
    this.say("\x1b[1mScripted agent\x1b[m: no model, and nothing is run or changed.");
    this.say(`\x1b[2mType anything, or steps:\n${STEP_HELP.join("\n")}\nEsc interrupts. /exit quits.\x1b[m`);
    if (this.options.resume) this.say(`Resumed ${plainText(this.session)}.`);
    this.introduce();
    if (this.options.prompt) {
      this.say(`\n❯ ${plainText(parseScript(this.options.prompt).task)}`);
      await this.takeTurn(this.options.prompt);
    }
    for (;;) {
      const line = await this.read();
      if (line === "/exit") process.exit(0);
      if (line.startsWith("/compact")) this.compact();
      else if (line === "/clear") this.clear();
      else if (line) await this.takeTurn(line);
    }
  }

  private introduce(): void {
    const { model = "scripted", effort } = this.options;
    this.report({ type: "described", details: { model, effort, window: WINDOW } });
  }

  private clear(): void {
    this.session = crypto.randomUUID();
    this.tokens = 0;
    this.say("Cleared.");
    this.introduce();
  }

  private async takeTurn(prompt: string): Promise<void> {
    const { task, steps } = parseScript(prompt);
    this.reply = undefined;
    this.turn = new AbortController();
    const { signal } = this.turn;
    this.report({ type: "turn_started", prompt, task });
    try {
      for (const step of steps) await this.perform(step, signal);
      this.report(this.spend(400), { type: "turn_ended", reply: this.reply });
    } catch (error) {
      this.say(error instanceof TurnFailure ? `\x1b[31m✗ ${plainText(error.message)}\x1b[m` : "Interrupted.");
      this.report(
        error instanceof TurnFailure ? { type: "turn_failed", error: error.error } : { type: "turn_interrupted" },
      );
    }
    this.turn = undefined;
  }

  private async perform({ verb, argument }: Step, signal: AbortSignal): Promise<void> {
    const [number = "", ...words] = argument.split(" ");
    switch (verb) {
      case "say":
        return this.answer(argument);
      case "work":
        return this.work(Number(number) * 1000, signal);
      case "ask":
        return this.answer(`Going with: ${await this.ask(parseAsk(argument), signal)}`);
      case "run":
        return this.options.yolo ? undefined : this.approve({ kind: "permission", text: `Bash: ${argument}` }, signal);
      case "plan":
        return this.approve({ kind: "plan", text: argument }, signal);
      case "fail":
        throw new TurnFailure({ class: "error", label: argument || "API error" });
      case "limit":
        throw new TurnFailure({ class: "rate_limit", label: argument || "Usage limit reached" });
      case "child": {
        const child = crypto.randomUUID();
        this.report({ type: "child_started", child, role: "explore", task: words.join(" ") });
        setTimeout(() => this.report({ type: "child_ended", child }), Number(number) * 1000);
        return this.say(`● Subagent: ${plainText(words.join(" "))}`);
      }
      case "title":
        return this.report({ type: "described", details: { title: argument } });
      case "tokens":
        return this.report(this.spend(Math.max(0, Number(number) || 0)));
      default:
        throw new TurnFailure({ class: "error", label: `unknown step [[${verb}]]` });
    }
  }

  private answer(text: string): void {
    this.reply = text;
    this.say(`● ${plainText(text)}`);
    this.report({ type: "said", text });
  }

  private compact(): void {
    this.report({ type: "compaction_started" });
    this.tokens = 0;
    this.say("Compacted.");
    this.report(this.spend(100), { type: "compaction_ended" });
  }

  private async work(ms: number, signal: AbortSignal): Promise<void> {
    for (const end = performance.now() + ms; performance.now() < end; ) {
      const [tool = "", file] = [TOOLS[this.calls % TOOLS.length], FILES[this.calls % FILES.length]];
      const call = String(this.calls++);
      this.say(`\x1b[2m  ${tool} ${file}\x1b[m`);
      this.report({ type: "tool_started", tool, call, edits: tool === "Edit" }, this.spend(300));
      await sleep(Math.min(TOOL_MS, end - performance.now()), undefined, { signal });
    }
  }

  private async ask(ask: Ask, signal: AbortSignal): Promise<string> {
    const call = String(this.calls++);
    this.report({ type: "asked", ask, call });
    const queued = this.typed.splice(0);
    const answers: string[] = [];
    this.isAsking = true;
    try {
      for (const [page, { text, hint }] of pagesOf(ask).entries()) {
        process.stdout.write(`\r\x1b[J\x1b[1;33m${text}\x1b[m\n`);
        this.terminal.setPrompt(`  ${hint}: `);
        this.terminal.prompt(true);
        answers.push(readAnswer(ask, page, await this.read(signal)));
      }
    } finally {
      this.isAsking = false;
      this.typed.unshift(...queued);
      if (signal.aborted) process.stdout.write("\n");
      this.showPrompt();
    }
    this.report({ type: "answered", answers, call }, { type: "tool_ended", call });
    return answers.join("; ");
  }

  private async approve(ask: Ask, signal: AbortSignal): Promise<void> {
    if ((await this.ask(ask, signal)) === "deny") throw new Error("denied");
  }

  private async read(signal?: AbortSignal): Promise<string> {
    while (this.typed.length === 0) {
      signal?.throwIfAborted();
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        signal?.addEventListener("abort", () => resolve(), { once: true });
      });
    }
    return this.typed.shift()?.trim() ?? "";
  }

  /** Made-up figures, so that a card has a meter and a cost to show. */
  private spend(tokens: number): Fact {
    this.tokens = (this.tokens + tokens) % WINDOW;
    this.costUsd += tokens * 0.00002;
    const context = {
      input: Math.min(200, this.tokens),
      output: 0,
      cacheRead: Math.max(0, this.tokens - 200),
      cacheWrite: 0,
    };
    return { type: "described", details: { context, costUsd: this.costUsd } };
  }

  private report(...facts: Fact[]): void {
    Bun.spawnSync(HOOK, {
      stdin: Buffer.from(JSON.stringify({ session: this.session, facts })),
      stdout: "ignore",
      stderr: "ignore",
    });
  }

  private say(text: string): void {
    // The prompt stays beneath the output, as a real agent's does.
    process.stdout.write(`\x1b[${this.terminal.getCursorPos().rows + 1}A\r\x1b[J${text}\n`);
    this.showPrompt();
  }

  private showPrompt(): void {
    // Readline goes back up over a wrapped line before it draws.
    process.stdout.write("\n".repeat(this.terminal.getCursorPos().rows + 1));
    this.terminal.setPrompt(PROMPT);
    this.terminal.prompt(true);
  }
}
