import { resolve } from "node:path";
import { errorCode, errorMessage, UserError } from "../os/errors.ts";
import { type Env, rimzHome, tilde } from "../os/paths.ts";
import type { Adapter } from "./adapter.ts";
import { hooksInstalled } from "./hook-files.ts";
import { type HookInstaller, SettingsError } from "./installer.ts";
import { namesOf, readSettingsFile, writeSettingsFile } from "./settings/file.ts";
import { forgetEdit, noteEdit } from "./settings/ledger.ts";
import { type Receipt, readReceipt, writeReceipt } from "./settings/receipt.ts";

export type HookedAdapter = Adapter & { hooks: HookInstaller };

/** What an install or an uninstall would do to one agent's settings. No text means no file. */
export interface HookChange {
  adapter: HookedAdapter;
  file: string;
  outcome: "installed" | "refreshed" | "current" | "removed" | "absent";
  before: string | undefined;
  after: string | undefined;
  receipt: Receipt | undefined;
}

export async function planInstall(adapter: HookedAdapter, env: Env): Promise<HookChange> {
  const editor = await adapter.hooks.editor();
  const file = resolve(adapter.hooks.file(env));
  return explained(file, env, () => {
    const before = readSettingsFile(file);
    const after = edited(before ?? "", file, editor.install);
    if (after === before) return { adapter, file, outcome: "current", before, after, receipt: undefined };
    // This also proves, before anything is written, that the new text can be read and taken back.
    const stripped = edited(after, file, editor.uninstall);
    if (hooksInstalled(adapter, env)) {
      return { adapter, file, outcome: "refreshed", before, after, receipt: readReceipt(rimzHome(env), file) };
    }
    const original = before && edited(before, file, editor.uninstall);
    const receipt = stripped === original ? undefined : { original, stripped };
    return { adapter, file, outcome: "installed", before, after, receipt };
  });
}

export async function planUninstall(
  adapter: HookedAdapter,
  env: Env,
  file = resolve(adapter.hooks.file(env)),
): Promise<HookChange> {
  const editor = await adapter.hooks.editor();
  const absent: HookChange = {
    adapter,
    file,
    outcome: "absent",
    before: undefined,
    after: undefined,
    receipt: undefined,
  };
  return explained(file, env, () => {
    try {
      const before = readSettingsFile(file) ?? "";
      const stripped = edited(before, file, editor.uninstall);
      if (stripped === before) return absent;
      const receipt = readReceipt(rimzHome(env), file);
      return {
        ...absent,
        outcome: "removed",
        before,
        after: receipt?.stripped === stripped ? receipt.original : stripped,
      };
    } catch (error) {
      // A broken file with nothing of ours in it is not in the way.
      if (error instanceof SettingsError && !hooksInstalled(adapter, env, file)) return absent;
      throw error;
    }
  });
}

export function applyChange({ adapter, file, outcome, before, after, receipt }: HookChange, env: Env): void {
  if (outcome === "current") return;
  const [home, edit] = [rimzHome(env), { kind: adapter.kind, file }];
  explained(file, env, () => {
    // A note and a receipt are there for as long as our entries are, whichever write fails.
    if (outcome === "installed") noteEdit(home, edit);
    if (receipt) writeReceipt(home, file, receipt);
    if (after !== before) writeSettingsFile(file, after);
    if (!receipt) writeReceipt(home, file, undefined);
    if (outcome === "removed" || outcome === "absent") forgetEdit(home, edit);
  });
}

function edited(text: string, file: string, edit: (text: string, names: string[]) => string): string {
  const mark = text.startsWith("\ufeff") ? "\ufeff" : "";
  return mark + edit(text.slice(mark.length), namesOf(file));
}

function explained<T>(file: string, env: Env, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof SettingsError) {
      throw new UserError("failed", `${tilde(file, env)}${cause.line ? `:${cause.line}` : ""}: ${cause.message}`, {
        fix: "the file was left as it is: mend that line, then try again",
        cause,
      });
    }
    if (!errorCode(cause)) throw cause;
    throw new UserError("failed", `cannot edit ${tilde(file, env)}: ${errorMessage(cause)}`, {
      fix: "make it a file that you can write, or add by hand what `rimz hooks install --dry-run` shows",
      cause,
    });
  }
}
