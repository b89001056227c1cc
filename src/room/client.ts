import { utimesSync } from "node:fs";
import { buildExecutable, thisBuild } from "../os/build.ts";
import { UserError } from "../os/errors.ts";
import { ifPresent, isReadOnly, readText } from "../os/files.ts";
import { isWithin } from "../os/paths.ts";
import { attemptCall } from "../rpc/client.ts";
import type { Methods, ParamsOf, ResultOf } from "../rpc/method.ts";
import type { Caller, Hello, Request, Response } from "../rpc/protocol.ts";
import { roomPaths } from "./paths.ts";

const PATIENCE_MS = 10_000;
const RESTART_EVERY_MS = 1000;
const HANDOVER_PAUSE_MS = 20;

/** Calls a room's server, starting it if need be. A call that the server dies under is made again, with the same id. */
export class RoomClient<Declared extends Methods> {
  constructor(
    readonly state: string,
    private readonly caller: Caller,
    /** Hears which build gave each answer. */
    private readonly answeredBy?: (server: Hello) => void,
  ) {}

  async call<Name extends keyof Declared & string>(
    method: Name,
    params: ParamsOf<Declared[Name]>,
  ): Promise<ResultOf<Declared[Name]>> {
    const request = { id: `${this.caller.pid}-${Date.now()}-${Math.random()}`, method, params, caller: this.caller };
    // A sandbox that lets sockets through is still one, and shows by what it keeps us from writing.
    const isConfined = this.mailbox !== undefined && isReadOnly(this.state);
    const response = await (isConfined ? this.byMailbox(request) : this.bySocket(request));
    if (!response) {
      throw new UserError("failed", "the room's server does not answer", {
        fix: `see ${roomPaths(this.state).log}; if \`rimz serve\` is stuck, kill it: it restarts and loses nothing`,
      });
    }
    if ("result" in response) return response.result as ResultOf<Declared[Name]>;
    const { kind, message, fix } = response.error;
    throw new UserError(kind, message, { fix });
  }

  /** Makes a call that blocks, again and again until it has its answer. */
  async wait<Name extends keyof Declared & string>(
    method: Name,
    params: ParamsOf<Declared[Name]>,
  ): Promise<NonNullable<ResultOf<Declared[Name]>>> {
    for (;;) {
      const result = await this.call(method, params);
      if (result !== null && result !== undefined) return result;
    }
  }

  private get mailbox(): string | undefined {
    const path = this.caller.env.RIMZ_MAILBOX;
    return path && isWithin(path, this.state) ? path : undefined;
  }

  private async byMailbox(request: Request): Promise<Response | undefined> {
    const { postCall, sandboxError } = await import("../mailbox/client.ts");
    if (this.mailbox === undefined) throw sandboxError("this agent has no mailbox there");
    const { handoverUnderWay } = await import("./succession.ts");
    return postCall(this.mailbox, request, PATIENCE_MS, () => handoverUnderWay(this.state) !== undefined);
  }

  private async bySocket(request: Request): Promise<Response | undefined> {
    const { address } = roomPaths(this.state);
    const hello = { build: thisBuild, executable: buildExecutable() };
    let startedAt = -Infinity;
    for (let deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await Bun.sleep(4)) {
      const triedAt = performance.now();
      const socket = readText(address);
      const attempt = socket
        ? await attemptCall(socket, hello, request, PATIENCE_MS)
        : ({ outcome: "absent" } as const);
      if (attempt.outcome === "answered") {
        this.answeredBy?.(attempt.server);
        return attempt.response;
      }
      if (attempt.outcome === "denied" || (attempt.outcome === "absent" && isReadOnly(this.state))) {
        return this.byMailbox(request);
      }
      if ((await import("./succession.ts")).handoverUnderWay(this.state)) {
        await Bun.sleep(HANDOVER_PAUSE_MS);
        deadline = performance.now() + PATIENCE_MS;
        continue;
      }
      // The time that a server spent on the call is no sign of trouble.
      if (attempt.outcome === "dropped") deadline += performance.now() - triedAt;
      if (attempt.outcome === "absent" && performance.now() - startedAt > RESTART_EVERY_MS) {
        startedAt = performance.now();
        // A server that still runs, but whose socket was deleted, takes this as the cue to bind it again.
        ifPresent(() => utimesSync(address, new Date(), new Date()));
        await this.startServer(hello.executable);
      }
    }
    return undefined;
  }

  private async startServer(executable: string): Promise<void> {
    const [{ startServer }, { prepareSocket }] = await Promise.all([import("./supervisor.ts"), import("./socket.ts")]);
    // Here, so that an unusable runtime directory is the caller's error and not a line in the server's log.
    prepareSocket(this.state, this.caller.env);
    startServer(executable, this.state, this.caller.env);
  }
}
