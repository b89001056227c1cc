import { constants, lstatSync, renameSync, writeFileSync } from "node:fs";
import { open, readdir } from "node:fs/promises";
import * as v from "valibot";
import { errorCode, UserError } from "../os/errors.ts";
import { makeDirectory, removeFile } from "../os/files.ts";
import { type Watch, watchPath } from "../os/watch.ts";
import { failureResponse } from "../rpc/listener.ts";
import type { Request, Response } from "../rpc/protocol.ts";
import { callFiles, MAX_CALL_BYTES, parseName, type Stage } from "./layout.ts";

/** A call as a mailbox carries it. It says nothing of its caller, who is known by the directory. */
export type PostedCall = Omit<Request, "caller">;

const Posted = v.object({ method: v.pipe(v.string(), v.maxLength(100)), params: v.unknown() });

export const MAX_OPEN_CALLS = 32;
const MAX_FILES_PER_SCAN = 256;
/** Far less than the time for which a call's decision is kept, so that an old file repeats nothing. */
const ABANDONED_MS = 600_000;

/**
 * The server's end of one agent's mailbox. The agent can put anything in the directory, and change it at any moment,
 * but cannot replace the directory itself. So only its own entries are touched, by operations that follow no link.
 */
export class Mailbox {
  private readonly inProgress = new Set<string>();
  private readonly spoilt = new Set<string>();
  private readonly watch: Watch | undefined;
  private state: "resting" | "scanning" | "rescan" | "closed" = "resting";

  constructor(
    private readonly directory: string,
    private readonly answer: (call: PostedCall) => Promise<Response>,
  ) {
    makeDirectory(directory);
    this.watch = watchPath(directory, () => this.look());
    this.look();
  }

  close(): void {
    this.state = "closed";
    this.watch?.close();
  }

  private look(): void {
    if (this.state === "scanning") this.state = "rescan";
    if (this.state !== "resting") return;
    this.state = "scanning";
    this.scan().then(() => {
      if (this.state === "closed") return;
      const again = this.state === "rescan";
      this.state = "resting";
      if (again) this.look();
    });
  }

  private async scan(): Promise<void> {
    const names = await readdir(this.directory).catch(() => []);
    for (const name of names.slice(0, MAX_FILES_PER_SCAN)) {
      const file = parseName(name);
      // It fails where the client has withdrawn the file, or the agent has put something else in its way.
      if (file && this.state !== "closed") await this.take(file.id, file.stage).catch(() => {});
    }
  }

  private async take(id: string, stage: Stage): Promise<void> {
    const files = callFiles(this.directory, id);
    if (this.spoilt.has(id)) return;
    if (stage === "call") renameSync(files.call, files.taken);
    if (this.inProgress.has(id)) return;
    const path = stage === "reply" ? files.reply : files.taken;
    // Each rename sets this time, so it is recent for as long as the client waits.
    if (Date.now() - lstatSync(path).ctimeMs > ABANDONED_MS) return removeFile(path);
    if (stage === "reply") return;
    try {
      if (this.inProgress.size >= MAX_OPEN_CALLS) {
        throw new UserError("failed", `a sandboxed agent may have ${MAX_OPEN_CALLS} rimz commands running at once`, {
          fix: "let some of them finish, and try again",
        });
      }
      const call = await readCall(path);
      this.inProgress.add(id);
      this.answer({ ...call, id }).then((response) => this.reply(id, response));
    } catch (error) {
      if (errorCode(error) === "ENOENT") return;
      const unreadable = new UserError("failed", "the mailbox holds no valid call", { fix: "use it through `rimz`" });
      this.reply(id, failureResponse(error instanceof UserError ? error : unreadable));
    }
  }

  private reply(id: string, response: Response): void {
    this.inProgress.delete(id);
    if (this.state === "closed") return;
    const files = callFiles(this.directory, id);
    // Written beside the mailbox, out of the agent's reach. The rename replaces a link, and does not follow it.
    const draft = `${this.directory}.draft`;
    try {
      writeFileSync(draft, JSON.stringify(response), { mode: 0o600 });
      renameSync(draft, files.reply);
      removeFile(files.taken);
      removeFile(files.call);
    } catch {
      // A directory is in the way, or the disk is full. Taking the call again would only fail again, without end.
      if (this.spoilt.size < MAX_FILES_PER_SCAN) this.spoilt.add(id);
      else this.close();
    }
  }
}

async function readCall(path: string): Promise<v.InferOutput<typeof Posted>> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || stats.nlink > 1 || stats.size > MAX_CALL_BYTES) throw new Error("not a plain, small file");
    // No more than the size that was checked, though the file may grow.
    const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size), 0, stats.size, 0);
    return v.parse(Posted, JSON.parse(buffer.toString("utf8", 0, bytesRead)));
  } finally {
    await file.close();
  }
}
