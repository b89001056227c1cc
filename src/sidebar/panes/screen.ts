import { closeSync, constants, openSync, writeSync } from "node:fs";
import type { Pane } from "../../mux/multiplexer.ts";
import { errorCode } from "../../os/errors.ts";
import { pidExists } from "../../os/process.ts";

// Cancel any torn sequence; then the alternate screen, no cursor, no wrapping, mouse reports, and a clean slate.
const RESET = "\x18\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h\x1b[m\x1b[H\x1b[J";

/** What to write to turn one screen into the next. Without `shown`, nothing is known of the screen. */
export function screenUpdate(shown: readonly string[] | undefined, lines: readonly string[]): string {
  let text = shown ? "" : RESET;
  for (const [index, line] of lines.entries()) {
    if (line !== (shown?.[index] ?? "")) text += `\x1b[${index + 1}H\x1b[K${line}`;
  }
  return text;
}

/** A sidebar pane's tty, written to from outside. */
export class Screen {
  private shown: readonly string[] | undefined;
  private unsent: Buffer | undefined;

  private constructor(private readonly fd: number) {}

  static open({ tty, pid }: Pane): Screen | undefined {
    let fd: number;
    try {
      fd = openSync(tty, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    } catch {
      return undefined;
    }
    // A tty's path goes to another pane only after its holder has ended.
    if (pidExists(pid)) return new Screen(fd);
    closeSync(fd);
    return undefined;
  }

  forget(): void {
    this.shown = undefined;
  }

  /** False if the tty is full, and the paint has to be tried again. */
  paint(lines: readonly string[]): boolean {
    // The rest of a short write goes first: a frame larger than the tty's buffer would never get through whole.
    if (this.unsent && !this.write(this.unsent)) return false;
    const text = screenUpdate(this.shown, lines);
    this.shown = lines;
    return text === "" || this.write(Buffer.from(text));
  }

  close(): void {
    closeSync(this.fd);
  }

  private write(bytes: Buffer): boolean {
    let written = 0;
    try {
      written = writeSync(this.fd, bytes);
    } catch (error) {
      // Anything else is the pane's end, which the next listing shows.
      if (errorCode(error) !== "EAGAIN") written = bytes.length;
    }
    this.unsent = written < bytes.length ? bytes.subarray(written) : undefined;
    return this.unsent === undefined;
  }
}
