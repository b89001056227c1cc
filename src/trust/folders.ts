import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type FolderState, folderTrustOf } from "../adapters/folder-trust.ts";
import { SettingsError } from "../adapters/installer.ts";
import { checkWritable, readSettingsFile, writeSettingsFile } from "../adapters/settings/file.ts";
import { inverseOf } from "../adapters/settings/inverse.ts";
import { noteEdit } from "../adapters/settings/ledger.ts";
import { putSetting } from "../adapters/settings/syntax.ts";
import { withoutMark } from "../config/read.ts";
import { findCheckout } from "../git/checkout.ts";
import { errorCode, errorMessage, UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import { type Env, isWithin, rimzHome, tilde, userHome } from "../os/paths.ts";
import { takeLock } from "./agent-lock.ts";

/** Where one agent stands on a folder, in its own settings. */
export interface FolderRow {
  kind: string;
  login: string;
  state: FolderState;
  fix?: string;
}

/** The edit that makes one agent trust a folder. No text before means no file. */
export interface FolderEdit {
  kind: string;
  file: string;
  before: string | undefined;
  after: string;
}

interface Editing {
  kind: string;
  file: string;
  env: Env;
  /** The command that tries again. */
  retry: string;
}

/** The folder to ask the agents about. A bare repository is none that they work in, so there it is the checkout. */
export function folderOf(root: string, directory: string): string {
  const checkout = findCheckout(directory);
  return checkout?.mainRoot === root && findCheckout(root)?.root !== root ? checkout.root : root;
}

export function folderRow(kind: string, folder: string, env: Env): FolderRow {
  const row = { kind, login: "default" };
  try {
    const { state, obstacle } = inspect(kind, folder, env);
    if (state === "decided") return { ...row, state };
    return { ...row, state, fix: obstacle ? inOneLine(obstacle) : `rimz trust grant --agents ${kind}` };
  } catch (error) {
    if (error instanceof UserError) return { ...row, state: "undecided", fix: inOneLine(error) };
    throw error;
  }
}

/** Undefined where the agent has nothing to ask. Throws a `UserError` where its file must be left alone. */
export async function planFolderEdit(kind: string, folder: string, env: Env): Promise<FolderEdit | undefined> {
  const { file, before, state, obstacle } = inspect(kind, folder, env);
  if (state === "decided") return undefined;
  if (obstacle) throw obstacle;
  const { syntax, empty, setting } = folderTrustOf(kind);
  const format = await syntax();
  return explained(kind, file, env, () => {
    checkWritable(file);
    const text = withoutMark(before ?? empty);
    const mark = before?.slice(0, before.length - text.length) ?? "";
    return { kind, file, before, after: mark + putSetting(format, text, ...setting(folder)) };
  });
}

/** Plans and writes under the agent's lock. With `shown`, it writes only if that is still the very edit to make. */
export async function trustFolder(kind: string, folder: string, env: Env, shown?: FolderEdit): Promise<boolean> {
  if (!shown && !(await planFolderEdit(kind, folder, env))) return false;
  const trust = folderTrustOf(kind);
  const editing = { kind, file: resolve(trust.file(env)), env, retry: command(kind) };
  return underLock(editing, async () => {
    const edit = shown ?? (await planFolderEdit(kind, folder, env));
    if (!edit) return false;
    const { file } = editing;
    if (readSettingsFile(file) !== edit.before) throw leftAlone(editing, "changed in the meantime");
    const [path, value] = trust.setting(folder);
    noteEdit(rimzHome(env), { kind, file, trust: inverseOf(await trust.syntax(), { ...edit, folder, path, value }) });
    writeSettingsFile(file, edit.after);
    return true;
  });
}

export async function underLock<Result>(editing: Editing, work: () => Promise<Result>): Promise<Result> {
  const { lockSuffix } = folderTrustOf(editing.kind);
  try {
    using lock = lockSuffix ? await takeLock(editing.file + lockSuffix) : undefined;
    if (lockSuffix && !lock) throw leftAlone(editing, `is locked by a running ${editing.kind}`);
    return await work();
  } catch (error) {
    throw explanation(error, editing);
  }
}

function leftAlone({ file, env, retry }: Editing, why: string): UserError {
  return new UserError("failed", `${tilde(file, env)} ${why}, and was left as it is`, { fix: `run ${retry}` });
}

function inspect(kind: string, folder: string, env: Env) {
  const trust = folderTrustOf(kind);
  const file = resolve(trust.file(env));
  return explained(kind, file, env, () => {
    const before = readSettingsFile(file);
    const state = trust.state(withoutMark(before ?? trust.empty), folder);
    return { file, before, state, obstacle: obstacleTo(kind, state, file, folder, env) };
  });
}

function obstacleTo(kind: string, state: FolderState, file: string, folder: string, env: Env): UserError | undefined {
  if (state === "restricted") {
    return new UserError("failed", `${tilde(file, env)} marks this folder as untrusted`, {
      fix: `to trust it, remove that entry and run ${command(kind)}`,
    });
  }
  // An agent's trust can reach down into every folder below.
  if (!isWithin(ifPresent(() => realpathSync(userHome(env))) ?? userHome(env), folder)) return undefined;
  return new UserError("failed", "this folder holds your whole home directory", {
    fix: `open a room in a project's own folder, or answer when ${kind} asks`,
  });
}

function explained<Result>(kind: string, file: string, env: Env, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw explanation(error, { kind, file, env, retry: command(kind) });
  }
}

function explanation(cause: unknown, { file, env, retry }: Editing): unknown {
  if (cause instanceof SettingsError) {
    const where = `${tilde(file, env)}${cause.line ? `:${cause.line}` : ""}`;
    return new UserError("failed", `${where}: ${cause.message}`, { fix: `mend it, then run ${retry}`, cause });
  }
  if (!errorCode(cause)) return cause;
  return new UserError("failed", `cannot edit ${tilde(file, env)}: ${errorMessage(cause)}`, {
    fix: `make it a file that you can write, then run ${retry}`,
    cause,
  });
}

function command(kind: string): string {
  return `\`rimz trust grant --agents ${kind}\``;
}

function inOneLine({ message, fix }: UserError): string {
  return `${message}; ${fix}`;
}
