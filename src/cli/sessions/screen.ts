import { constants } from "node:os";
import { StdinBuffer } from "@earendil-works/pi-tui/dist/stdin-buffer.js";
import { screenUpdate } from "../../sidebar/panes/screen.ts";
import { plainLine } from "../../term/sanitize.ts";
import { type Line, renderLine, type Styling } from "../../term/style.ts";
import { readInput } from "./input.ts";
import type { Event } from "./manager.ts";

// Pasted text is marked as such, so that its letters and line ends are not taken for commands.
const MARK_PASTES = "\x1b[?2004h";
const RESTORE = "\x1b[?2004l\x1b[?1006l\x1b[?1000l\x1b[?7h\x1b[?25h\x1b[?1049l";
const SIGNALS = ["SIGHUP", "SIGINT", "SIGTERM"] as const;

/** The whole terminal, until it is disposed of. It is left as it was found, also when a signal ends the process. */
export class FullScreen {
  private shown: string[] | undefined;
  private readonly undo = new DisposableStack();

  constructor(
    private readonly styling: Styling,
    private readonly hear: (event: Event) => void,
  ) {
    const { stdin, stdout } = process;
    const sequences = new StdinBuffer();
    sequences.on("data", (sequence) => {
      const input = readInput(sequence);
      if (input) hear(input);
    });
    sequences.on("paste", (text) => hear({ type: "paste", text: plainLine(text) }));
    const decoder = new TextDecoder();
    this.listen(stdin, "data", (bytes: Buffer) => {
      const text = decoder.decode(bytes, { stream: true });
      if (text) sequences.process(text);
    });
    this.listen(stdin, "end", () => hear({ type: "key", key: "ctrl+c" }));
    this.listen(stdout, "resize", () => this.measure());
    for (const signal of SIGNALS) this.listen(process, signal, () => process.exit(128 + constants.signals[signal]));
    this.listen(process, "exit", () => this.undo.dispose());
    stdin.setRawMode(true).resume();
    stdout.write(MARK_PASTES);
    this.undo.defer(() => {
      sequences.destroy();
      stdout.write(RESTORE);
      stdin.setRawMode(false).pause();
    });
  }

  /** Tells the size, and has the next paint start afresh. */
  measure(): void {
    this.shown = undefined;
    const [width, height] = process.stdout.getWindowSize();
    this.hear({ type: "resized", width: width || 80, height: height || 24 });
  }

  paint(lines: readonly Line[]): void {
    if (this.undo.disposed) return;
    const texts = lines.map((line) => renderLine(line, this.styling));
    process.stdout.write(screenUpdate(this.shown, texts));
    this.shown = texts;
  }

  [Symbol.dispose](): void {
    this.undo.dispose();
  }

  private listen(source: NodeJS.EventEmitter, name: string, listener: (bytes: Buffer) => void): void {
    source.on(name, listener);
    this.undo.defer(() => void source.off(name, listener));
  }
}
