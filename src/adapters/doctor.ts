import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Checked, type Finding, note, ok, problem, problemOf, warning } from "../os/doctor.ts";
import { type Env, rimzHome, tilde } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import { type HookedAdapter, planInstall } from "./hook-changes.ts";
import { adapters } from "./registry.ts";

export async function checkHooks(env: Env): Promise<Checked> {
  const hooked = adapters.filter((adapter): adapter is HookedAdapter => adapter.hooks !== undefined);
  const rows = await Promise.all(
    hooked.map(async (adapter) => ({ kind: adapter.kind, ...(await inspect(adapter, env)) })),
  );
  return {
    findings: rows.map(({ finding }) => finding),
    facts: { agents: rows.map(({ kind, state }) => ({ kind, state })) },
  };
}

async function inspect(adapter: HookedAdapter, env: Env): Promise<{ state: string; finding: Finding }> {
  const { kind, command, installHint } = adapter;
  if (!findProgram(command[0], env))
    return { state: "not_on_path", finding: note(`${kind} is not installed${installHint ? `: ${installHint}` : ""}`) };
  const fix = `rimz hooks install ${kind}`;
  try {
    const { outcome, file } = await planInstall(adapter, env);
    if (outcome === "installed")
      return {
        state: "missing",
        finding: warning(`${kind} reports when RimZ launches it, but not when typed by hand`, fix),
      };
    if (outcome === "refreshed") return { state: "outdated", finding: warning(`${kind} has outdated hooks`, fix) };
    if (!existsSync(join(rimzHome(env), "bin", "hook")))
      return { state: "broken", finding: problem(`the script that the hooks of ${kind} run is gone`, fix) };
    if (adapter.hooks.awaitsUser?.(env)) {
      const finding = warning(`${kind} has hooks that it does not run yet`, adapter.hooks.nextStep ?? fix);
      return { state: "untrusted", finding };
    }
    return { state: "installed", finding: ok(`${kind} reports, by ${tilde(file, env)}`) };
  } catch (error) {
    return { state: "broken", finding: problemOf(error) };
  }
}
