import type { Socket } from "bun";
import type { BuildStamp } from "../os/build.ts";
import type { FailureKind } from "../os/errors.ts";
import { LineSplitter } from "../os/lines.ts";
import type { Env } from "../os/paths.ts";

/** The first line each way. Its shape never changes, so that any two builds can tell which is newer. */
export interface Hello {
  build: BuildStamp;
  executable: string;
}

/** Who calls, and from where. Work done for a call uses this directory and environment, never the server's. */
export interface Caller {
  pid: number;
  cwd: string;
  env: Env;
  /** Set by the server alone, for a call from this agent's mailbox. Its pid and environment then prove nothing. */
  confinedAs?: string | undefined;
}

export interface Request {
  /** Made by the client and kept across its retries, so that a restarted server can tell a repeat. */
  id: string;
  method: string;
  params: unknown;
  caller: Caller;
}

interface Failure {
  kind: FailureKind;
  message: string;
  fix: string;
}

export type Response = { result: unknown } | { error: Failure };

const MAX_MESSAGE_LENGTH = 64 << 20;

/** One JSON value a line, over a socket that may take only part of each write. */
export class Channel {
  private readonly splitter = new LineSplitter();
  private unsent = Buffer.alloc(0);

  constructor(private readonly socket: Socket<unknown>) {}

  receive(chunk: Uint8Array): unknown[] {
    const lines = this.splitter.push(chunk);
    if (this.splitter.pendingLength > MAX_MESSAGE_LENGTH) throw new Error("message too long");
    return lines.map((line) => JSON.parse(line));
  }

  send(message: Hello | Request | Response): void {
    this.unsent = Buffer.concat([this.unsent, Buffer.from(`${JSON.stringify(message)}\n`)]);
    this.flush();
  }

  flush(): void {
    if (this.unsent.length > 0) this.unsent = this.unsent.subarray(Math.max(0, this.socket.write(this.unsent)));
  }
}
