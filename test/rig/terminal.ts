import { Terminal as Emulator } from "@xterm/headless";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./wait.ts";

/** A person's terminal: a real pty, with an emulator that shows what they would see. */
export class Terminal {
  readonly emulator: Emulator;
  readonly process: Bun.Subprocess;

  constructor(
    sandbox: Sandbox,
    argv: string[],
    options: { cols?: number; rows?: number; cwd?: string; env?: Record<string, string> } = {},
  ) {
    const { cols = 160, rows = 45 } = options;
    this.emulator = new Emulator({ cols, rows, allowProposedApi: true });
    this.process = Bun.spawn(argv, {
      cwd: options.cwd ?? sandbox.project,
      env: { ...sandbox.env, ...options.env },
      terminal: { cols, rows, data: (_, bytes) => this.emulator.write(bytes) },
    });
    // The emulator's answers to a program's queries.
    this.emulator.onData((reply) => this.type(reply));
  }

  /** `columns` cuts each line, to see a sidebar without the panes beside it. */
  lines(columns?: number): string[] {
    const { active } = this.emulator.buffer;
    return Array.from(
      { length: this.emulator.rows },
      (_, row) => active.getLine(active.baseY + row)?.translateToString(true, 0, columns) ?? "",
    );
  }

  screen(columns?: number): string {
    return this.lines(columns).join("\n");
  }

  async shows(pattern: RegExp, columns?: number): Promise<void> {
    await until(`the terminal to show ${pattern}`, () => pattern.test(this.screen(columns)), {
      describe: () => this.screen(),
    });
  }

  type(text: string): void {
    if (!this.process.terminal?.closed) this.process.terminal?.write(text);
  }

  /** Clicks the first line whose first `columns` match. */
  async click(pattern: RegExp, columns = 24): Promise<void> {
    const row = await until(
      `a line with ${pattern}`,
      () => this.lines(columns).findIndex((line) => pattern.test(line)) + 1,
      {
        describe: () => this.screen(),
      },
    );
    this.type(`\x1b[<0;6;${row}M\x1b[<0;6;${row}m`);
  }

  wheel(direction: "up" | "down"): void {
    this.type(`\x1b[<${direction === "up" ? 64 : 65};6;10M`);
  }

  resize(cols: number, rows: number): void {
    this.emulator.resize(cols, rows);
    this.process.terminal?.resize(cols, rows);
  }
}
