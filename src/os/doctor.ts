import { existsSync, statfsSync } from "node:fs";
import { errorMessage, UserError } from "./errors.ts";
import { isReadOnly } from "./files.ts";
import { type Env, rimzHome, tilde } from "./paths.ts";

/** One row of `rimz doctor`. A `warning` is degraded but working, and a `problem` is broken. */
export type Finding =
  { state: "ok" | "note"; text: string } | { state: "warning" | "problem"; text: string; fix: string };

/** What one feature's check gives. Its `facts` are the section's other fields in JSON. */
export interface Checked {
  findings: Finding[];
  facts?: object;
}

const LOW_BYTES = 100e6;

export function ok(text: string): Finding {
  return { state: "ok", text };
}

export function note(text: string): Finding {
  return { state: "note", text };
}

export function warning(text: string, fix: string): Finding {
  return { state: "warning", text, fix };
}

export function problem(text: string, fix: string): Finding {
  return { state: "problem", text, fix };
}

export function problemOf(error: unknown): Finding {
  if (error instanceof UserError) return problem(error.message, error.fix);
  return problem(
    `could not be checked: ${errorMessage(error)}`,
    "mend what that names; if it names nothing, report it",
  );
}

export function checkHome(env: Env): Checked {
  const home = rimzHome(env);
  const findings = [ok(`${tilde(home, env)}${env.RIMZ_HOME ? ", from RIMZ_HOME" : ""}`)];
  if (env.RIMZ_AGENTS_HOME) findings.push(note(`definitions are in ${env.RIMZ_AGENTS_HOME}, from RIMZ_AGENTS_HOME`));
  if (isReadOnly(home)) findings.push(problem("it cannot be written", "check its permissions, or leave the sandbox"));
  const disk = existsSync(home) ? statfsSync(home) : undefined;
  if (disk && disk.blocks > 0 && disk.bavail * disk.bsize < LOW_BYTES)
    findings.push(warning("its disk has under 100 MB free", "free some space: `rimz gc --all` may help"));
  return { findings, facts: { path: home, from_env: !!env.RIMZ_HOME, agents_home: env.RIMZ_AGENTS_HOME || null } };
}
