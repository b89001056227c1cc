import { existsSync, lstatSync, realpathSync, rmdirSync } from "node:fs";
import { chmod, lstat, readdir, rmdir, unlink } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { errorCode, UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import { type Env, isWithin, rimzHome, runtimeRoot } from "../os/paths.ts";
import { runtimeDirectory, socketPath } from "../room/paths.ts";
import { DRAFT_PREFIX, knownRooms, readRecord, recordPath } from "../room/record.ts";

export interface Amount {
  files: number;
  bytes: number;
}

export function total(amounts: readonly Amount[]): Amount {
  return amounts.reduce((sum, each) => ({ files: sum.files + each.files, bytes: sum.bytes + each.bytes }), NOTHING);
}

const NOTHING: Amount = { files: 0, bytes: 0 };

/** Why nothing may be deleted from a RimZ home at this path. Such paths are what an empty shell variable leaves. */
export function oddHome(home: string, userHome: string | undefined): string | undefined {
  if (!isAbsolute(home)) return "is a relative path";
  if (home.split("/").includes("..")) return "has .. in it";
  if (dirname(resolve(home)) === "/") return "is at the top of the file system";
  if (userHome && isWithin(resolve(userHome), resolve(home))) return "is or holds your home directory";
  return undefined;
}

/** The one way by which upkeep deletes. It stays inside our own folders, and follows no link. */
export class Removal {
  readonly home: string;
  /** Whether anything shows that the home is ours, and so that common names such as `cache` in it are. */
  readonly isOurs: boolean;

  /** Throws where the RimZ home is not one to delete from. With `dryRun`, it only measures. */
  constructor(
    private readonly env: Env,
    readonly dryRun = false,
  ) {
    const fix = "set RIMZ_HOME to a directory that holds only RimZ's files, or unset it and set HOME";
    if (!env.RIMZ_HOME && !env.HOME) throw new UserError("failed", "neither RIMZ_HOME nor HOME is set", { fix });
    this.home = rimzHome(env);
    const real = (path: string): string => ifPresent(() => realpathSync(path)) ?? path;
    const reason = oddHome(this.home, env.HOME) ?? oddHome(real(this.home), env.HOME && real(env.HOME));
    if (reason) throw new UserError("failed", `the RimZ home ${this.home} ${reason}, so nothing was changed`, { fix });
    // Not `builds`, which this very command has made if it was not there.
    const hasMark = ["config.lock", "hook-receipts", "bin/hook"].some((name) => existsSync(join(this.home, name)));
    this.isOurs = basename(this.home) === ".rimz" || hasMark || knownRooms(this.home).length > 0;
  }

  /** Why a path may not be deleted. A link itself may, but nothing that is reached through one. */
  refusal(path: string): string | undefined {
    const parts = relative(this.home, path).split("/");
    if (parts[0] === "" || parts[0] === "..") return `it is not inside ${this.home}`;
    const link = firstLink(this.home, parts.slice(0, -1));
    if (link) return `${link} is a link`;
    const [area, room] = parts;
    if (area !== "ws") return undefined;
    if (room === undefined) return "it may hold rooms that another program wrote";
    return room.startsWith(DRAFT_PREFIX) || readRecord(join(this.home, area, room))
      ? undefined
      : "this RimZ did not write that room";
  }

  /** Deletes a file, a link or a tree in the RimZ home. One that is not there counts as nothing. */
  async remove(path: string): Promise<Amount> {
    if (!ifPresent(() => lstatSync(path))) return NOTHING;
    const refusal = this.refusal(path);
    if (refusal) throw new UserError("failed", `${path} was left alone: ${refusal}`, { fix: "remove it yourself" });
    return walk(resolve(path), !this.dryRun);
  }

  async removeAll(paths: readonly string[]): Promise<Amount> {
    const amounts: Amount[] = [];
    for (const path of paths) amounts.push(await this.remove(path));
    return total(amounts);
  }

  /** Deletes a directory of the RimZ home, or the home itself, if nothing is in it. */
  removeIfEmpty(path: string): boolean {
    const parts = relative(this.home, path).split("/");
    return parts[0] !== ".." && !firstLink(this.home, parts.slice(0, -1)) && !this.dryRun && removeEmpty(path);
  }

  /** Deletes a room's socket, and its runtime directory if that leaves it empty. Its server must have stopped. */
  async removeSocket(state: string): Promise<Amount> {
    const [root, directory] = [runtimeRoot(this.env), runtimeDirectory(state, this.env)];
    // Without XDG_RUNTIME_DIR, the directory above ours is in /tmp, where anyone could have put a link.
    const top = this.env.XDG_RUNTIME_DIR || dirname(dirname(root));
    if (firstLink(top, relative(top, directory).split("/"))) return NOTHING;
    if (!ifPresent(() => lstatSync(directory))) return NOTHING;
    const removed = await walk(socketPath(state, this.env), !this.dryRun);
    if (!this.dryRun) removeEmpty(directory);
    return removed;
  }
}

/** The files and bytes of a tree, without what its links lead to. */
export function measure(path: string): Promise<Amount> {
  return walk(path, false);
}

async function walk(path: string, erase: boolean): Promise<Amount> {
  try {
    const stats = await lstat(path);
    if (!stats.isDirectory()) {
      if (erase) await unlink(path);
      return { files: 1, bytes: stats.size };
    }
    // Go's module cache, for one, leaves directories that their owner cannot write.
    if (erase && (stats.mode & 0o700) !== 0o700) await chmod(path, 0o700);
    // A room's record goes last, so that what an interruption leaves is still known to be ours.
    const isRecord = (name: string): number => Number(name === basename(recordPath(path)));
    let amount = NOTHING;
    for (const name of (await readdir(path)).sort((a, b) => isRecord(a) - isRecord(b)))
      amount = total([amount, await walk(join(path, name), erase)]);
    if (erase) await rmdir(path);
    return amount;
  } catch (error) {
    if (errorCode(error) === "ENOENT" || (!erase && errorCode(error) === "EACCES")) return NOTHING;
    throw error;
  }
}

function firstLink(root: string, parts: string[]): string | undefined {
  return parts
    .map((_, index) => join(root, ...parts.slice(0, index + 1)))
    .find((path) => ifPresent(() => lstatSync(path))?.isSymbolicLink());
}

function removeEmpty(directory: string): boolean {
  try {
    rmdirSync(directory);
    return true;
  } catch (error) {
    if (["ENOENT", "ENOTEMPTY", "EEXIST", "ENOTDIR"].includes(errorCode(error) ?? "")) return false;
    throw error;
  }
}
