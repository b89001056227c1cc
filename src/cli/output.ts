import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { errorCode } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { plainText } from "../term/sanitize.ts";
import { type Line, renderLine, type Styling, span } from "../term/style.ts";

export type Printable = string | readonly (Line | string)[];

const STDOUT = 1;
const STDERR = 2;

function wantsColor(when: string | undefined, env: Env, terminal: boolean): boolean {
  if (when === "always" || when === "never") return when === "always";
  if (env.NO_COLOR) return false;
  if (env.CLICOLOR_FORCE && env.CLICOLOR_FORCE !== "0") return true;
  return env.CLICOLOR !== "0" && terminal && env.TERM !== "dumb";
}

/** Results go to standard output; all that is said about them goes to standard error. */
export class Output {
  constructor(private readonly options: { env: Env; color?: string | undefined; json?: boolean }) {}

  get isJson(): boolean {
    return this.options.json === true;
  }

  /** JSON under `--json`, prose otherwise. */
  result<Value>(value: Value, format: (value: Value) => Printable): void {
    if (this.isJson) this.json(value);
    else this.print(format(value));
  }

  json(value: unknown, indent = 2): void {
    // JSON escapes the first block of control characters, but a terminal also obeys these.
    const text = JSON.stringify(value, null, indent).replace(
      /[\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    writeAll(STDOUT, `${text}\n`);
  }

  /** One value of a stream, on one line. */
  jsonLine(value: unknown): void {
    this.json(value, 0);
  }

  print(content: Printable): void {
    this.write(STDOUT, content);
  }

  /** A pane's screen as the multiplexer gives it, in which the only escapes are those of its colours. */
  printScreen(screen: string): void {
    writeAll(STDOUT, `${screen.replace(/\p{Bidi_Control}/gu, "")}${screen.includes("\x1b") ? "\x1b[m" : ""}\n`);
  }

  note(content: Printable): void {
    this.write(STDERR, content);
  }

  warn(message: string, fix?: string): void {
    this.complain([span("warning: ", { tone: "warn", bold: true })], message, fix);
  }

  error(message: string, fix?: string): void {
    this.complain([span("error: ", { tone: "alarm", bold: true })], message, fix);
  }

  private complain(label: Line, message: string, fix: string | undefined): void {
    const [first = "", ...more] = [...message.split("\n"), ...(fix?.split("\n") ?? [])];
    this.note([[...label, span(first)], ...more.map((line) => `  ${line}`)]);
  }

  private write(fd: number, content: Printable): void {
    const styling: Styling = wantsColor(this.options.color, this.options.env, isatty(fd)) ? "color" : "none";
    const lines = typeof content === "string" ? [content] : content;
    const texts = lines.map((line) =>
      typeof line === "string" ? plainText(line) : renderLine(line, styling).trimEnd(),
    );
    writeAll(fd, texts.map((text) => `${text}\n`).join(""));
  }
}

// Synchronous, because a command may replace this process with another straight after printing.
function writeAll(fd: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      // As SIGPIPE would, which Bun ignores: a stream whose reader has gone must end.
      if (errorCode(error) === "EPIPE" && fd === 1) process.exit(141);
      if (errorCode(error) === "EPIPE") return;
      if (errorCode(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}
