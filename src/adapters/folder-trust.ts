import type { Env } from "../os/paths.ts";
import { awaitsTrust as claude } from "./claude/folder-trust.ts";
import { awaitsTrust as codex } from "./codex/folder-trust.ts";

const CHECKS: Record<string, (directory: string, env: Env) => boolean> = { claude, codex };

/** Whether an agent that starts in this directory would stop at a dialog about trusting it. */
export function awaitsTrust(kind: string, directory: string, env: Env): boolean {
  try {
    return CHECKS[kind]?.(directory, env) ?? false;
  } catch {
    // Settings that cannot be read are for the agent to complain about, in its own words.
    return false;
  }
}
