import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ownMounts } from "./disk.ts";
import type { FaultName, History } from "./oracle.ts";

export interface Plan {
  /** Fixes the order of the faults and what each actor does. Where a fault lands is up to the machine. */
  seed: number;
  /** All the faults come round after round, until this has passed. */
  seconds: number;
  faults: FaultName[];
  isVerbose?: boolean;
  /** The file for the outcome. */
  record: string;
}

export interface Outcome {
  problems: string[];
  history: History;
  /** The screens, the server's log and its messages at the end. */
  evidence: string;
}

export async function chaos(plan: Omit<Plan, "record">): Promise<Outcome> {
  const scratch = mkdtempSync(join(tmpdir(), "rimz-chaos-"));
  const record = join(scratch, "outcome.json");
  const prefix = (plan.faults.includes("full-disk") && ownMounts()) || [];
  const argv = [...prefix, process.execPath, join(import.meta.dir, "play.ts"), JSON.stringify({ ...plan, record })];
  try {
    const code = await Bun.spawn(argv, { stdio: ["ignore", "inherit", "inherit"] }).exited;
    if (code !== 0) throw new Error(`the chaos run itself failed, with ${code}`);
    return JSON.parse(readFileSync(record, "utf8"));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
