import { readText } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { folderTrust as claude } from "./claude/folder-trust.ts";
import { folderTrust as codex } from "./codex/folder-trust.ts";
import { adapterFor } from "./registry.ts";
import type { Path, Syntax } from "./settings/syntax.ts";

/** `decided` also covers a folder that the agent never asks about. `restricted` is the user's saved no. */
export type FolderState = "decided" | "undecided" | "restricted";

/** How an agent keeps its own answers to "do you trust this folder?". */
export interface FolderTrust {
  file(env: Env): string;
  /** What a missing file stands for. */
  empty: string;
  /** Throws a `SettingsError` on text that the agent could not read either. */
  state(text: string, directory: string): FolderState;
  /** Where the agent itself writes a yes, and what. */
  setting(directory: string): [Path, string | boolean];
  /** Added to the file's name, it names the directory that the agent makes while it rewrites the file. */
  lockSuffix?: string;
  /** Loaded on demand, because the server never edits. */
  syntax(): Promise<Syntax>;
}

const KINDS = new Map<string, FolderTrust>(Object.entries({ claude, codex }));

/** The agents that ask. */
export const folderKinds = [...KINDS.keys()];

export function installedFolderKinds(env: Env): string[] {
  return folderKinds.filter((kind) => Bun.which(adapterFor(kind)?.command[0] ?? kind, { PATH: env.PATH ?? "" }));
}

export function folderTrustOf(kind: string): FolderTrust {
  const trust = KINDS.get(kind);
  if (!trust) throw new Error(`${kind} keeps no folder trust`);
  return trust;
}

/** Whether an agent that starts in this directory would stop at a dialog about trusting it. */
export function awaitsTrust(kind: string, directory: string, env: Env): boolean {
  const trust = KINDS.get(kind);
  try {
    return trust !== undefined && trust.state(readText(trust.file(env)) ?? trust.empty, directory) !== "decided";
  } catch {
    // Settings that cannot be read are for the agent to complain about, in its own words.
    return false;
  }
}
