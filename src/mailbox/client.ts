import { existsSync, renameSync, writeFileSync } from "node:fs";
import { errorCode, UserError } from "../os/errors.ts";
import { ifPresent, readText, removeFile } from "../os/files.ts";
import { watchPath } from "../os/watch.ts";
import type { Request, Response } from "../rpc/protocol.ts";
import { callFiles, MAX_CALL_BYTES, type Stage } from "./layout.ts";

const QUICK_LOOKS = 30;
const CHECKS_PER_PATIENCE = 4;

/** For a process that can reach neither the room's socket nor a mailbox. */
export function sandboxError(why: string): UserError {
  return new UserError("failed", `this sandbox keeps rimz from its room, and ${why}`, {
    fix: "run the command outside the sandbox, with the user's approval. A Codex that `rimz agents` launches needs none",
  });
}

/** Makes one call, however long it takes. Undefined once no server has looked at it, or been coming, for `patienceMs`. */
export async function postCall(
  mailbox: string,
  { method, params }: Pick<Request, "method" | "params">,
  patienceMs: number,
  isServerComing = (): boolean => false,
): Promise<Response | undefined> {
  const files = callFiles(mailbox, crypto.randomUUID());
  const text = JSON.stringify({ method, params });
  if (Buffer.byteLength(text) > MAX_CALL_BYTES) {
    throw new UserError("failed", `a call from a sandbox holds at most ${MAX_CALL_BYTES >> 20} MiB`, {
      fix: "put the text in a file, and send its path",
    });
  }
  post(`${files.call}.draft`, files.call, text);
  // Most calls are answered in less time than the kernel takes to end a watch.
  for (let tries = 0; tries < QUICK_LOOKS && !existsSync(files.reply); tries++) await Bun.sleep(1);
  const reply = readText(files.reply) ?? (await awaitReply(mailbox, files, patienceMs, isServerComing));
  // A call that was given up must not be carried out later.
  for (const file of Object.values(files)) removeFile(file);
  return reply === undefined ? undefined : JSON.parse(reply);
}

function awaitReply(
  mailbox: string,
  files: Record<Stage, string>,
  patienceMs: number,
  isServerComing: () => boolean,
): Promise<string | undefined> {
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const look = (): void => {
    const reply = readText(files.reply);
    if (reply !== undefined) resolve(reply);
  };
  let unheard = 0;
  const check = (): void => {
    look();
    // A server that lives takes the call again, and sees that it is already working on it.
    unheard = existsSync(files.call) && !isServerComing() ? unheard + 1 : 0;
    ifPresent(() => renameSync(files.taken, files.call));
    if (unheard >= CHECKS_PER_PATIENCE || !existsSync(mailbox)) resolve(undefined);
  };
  const watch = watchPath(mailbox, look);
  const timer = setInterval(check, patienceMs / CHECKS_PER_PATIENCE);
  look();
  return promise.finally(() => {
    clearInterval(timer);
    watch?.close();
  });
}

function post(draft: string, file: string, text: string): void {
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    renameSync(draft, file);
  } catch (error) {
    if (errorCode(error) === "ENOENT") throw sandboxError("the agent that it belongs to has ended");
    if (["EROFS", "EACCES", "EPERM"].includes(errorCode(error) ?? "")) throw sandboxError("from its mailbox too");
    throw error;
  }
}
