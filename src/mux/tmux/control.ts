import type { Subprocess } from "bun";
import { LineSplitter } from "../../os/lines.ts";
import { processTable } from "../../os/process-table.ts";
import { commandLine } from "./syntax.ts";

/** tmux refused a command, most often because its pane or window has just closed. */
export class TmuxError extends Error {}

interface Block {
  /** Repeated on the closing line. Output that merely looks like one does not have it. */
  guard: string;
  ours: boolean;
  lines: string[];
}

/** A control-mode client: commands without a fork each, and tmux's notifications. */
export class ControlClient {
  private readonly process: Subprocess<"pipe", "pipe", "ignore">;
  private readonly waiting: (PromiseWithResolvers<string[]> & { answers: number })[] = [];
  private block: Block | undefined;
  private ended = false;

  constructor(
    argv: string[],
    private readonly notify: (line: string) => void,
  ) {
    this.process = Bun.spawn(argv, { env: {}, cwd: "/", stdin: "pipe", stderr: "ignore" });
    this.read();
    this.endOrphans(argv).catch(() => {});
  }

  get isOpen(): boolean {
    return !this.ended;
  }

  /** One command. It must not run further ones, as `if-shell` does: each would be answered too. */
  send(...words: string[]): Promise<string[]> {
    return this.request(commandLine(words), 1);
  }

  /** On one line, so that tmux runs none of them if we die while we write it. It stops at the first that fails. */
  async sendTogether(commands: readonly (readonly string[])[]): Promise<void> {
    if (commands.length > 0) await this.request(commands.map(commandLine).join(" ; "), commands.length);
  }

  /** A client whose reader was killed with output pending never exits: tmux waits for ever to write that out. */
  private async endOrphans(argv: string[]): Promise<void> {
    for (const pid of (await this.send("list-clients", "-F", "#{client_pid}")).map(Number)) {
      const { parent = process.pid } = processTable.info(pid) ?? {};
      const isOrphan = parent !== process.pid && processTable.argv(parent)[1] !== "serve";
      if (isOrphan && Bun.deepEquals(processTable.argv(pid).slice(1), argv.slice(1))) process.kill(pid, "SIGKILL");
    }
  }

  private request(line: string, answers: number): Promise<string[]> {
    if (this.ended) return Promise.reject(new TmuxError("the link to tmux is closed"));
    const reply = { ...Promise.withResolvers<string[]>(), answers };
    this.waiting.push(reply);
    this.write(`${line}\n`);
    return reply.promise;
  }

  close(): void {
    this.process.kill();
  }

  private async write(line: string): Promise<void> {
    try {
      await Promise.all([this.process.stdin.write(line), this.process.stdin.flush()]);
    } catch {
      // The client has exited, and the reader is about to say so.
    }
  }

  private async read(): Promise<void> {
    const splitter = new LineSplitter();
    // The client hands its pipes to the server, which can hold them open after the client has gone.
    this.process.exited.then(() => this.end());
    for await (const chunk of this.process.stdout) {
      for (const line of splitter.push(chunk)) this.receive(line);
    }
  }

  private end(): void {
    this.ended = true;
    for (const reply of this.waiting.splice(0)) reply.reject(new TmuxError("the link to tmux closed"));
    this.notify("%exit");
  }

  private receive(line: string): void {
    const block = this.block;
    if (!block) {
      // The last field is 1 for a command that this client sent, and 0 for one that a hook ran.
      if (line.startsWith("%begin ")) this.block = { guard: line.slice(7), ours: line.endsWith(" 1"), lines: [] };
      else this.notify(line);
    } else if (line === `%end ${block.guard}` || line === `%error ${block.guard}`) {
      this.block = undefined;
      const reply = block.ours ? this.waiting[0] : undefined;
      if (!reply) return;
      if (line.startsWith("%error")) this.waiting.shift()?.reject(new TmuxError(`tmux: ${block.lines.join(" ")}`));
      else if (--reply.answers === 0) this.waiting.shift()?.resolve(block.lines);
    } else {
      block.lines.push(line);
    }
  }
}
