import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportLines } from "../launch/launch-file.ts";
import { errorMessage } from "../os/errors.ts";
import { ifPresent, makeDirectory, readText } from "../os/files.ts";
import { readFrom } from "../os/lines.ts";
import type { Env } from "../os/paths.ts";
import { endProcesses, processTree } from "../os/process.ts";
import { processTable } from "../os/process-table.ts";
import { shellLine } from "../os/shell.ts";
import type { Run } from "./run.ts";

export interface CheckResult {
  exit: number;
  /** The end of what it printed. */
  output: string;
}

const TAIL_BYTES = 8000;
const GRACE_MS = 2000;
const KILLED = 137;
const COULD_NOT_RUN = 126;

/**
 * Runs the commands of `--verify`. Each is a private script that holds its caller's environment, outlives the server,
 * and leaves its result in files. An attempt claims its pid file first, so starting it twice runs it once.
 */
export class Checks {
  private readonly started = new Set<string>();

  constructor(private readonly directory: string) {}

  prepare(run: Run, command: string, cwd: string, env: Env): void {
    makeDirectory(join(this.directory, run.id));
    const script = [
      '(set -C; echo $$ >"$1.pid") || exit',
      "(",
      ...exportLines(env),
      `cd ${shellLine([cwd])} && exec /bin/sh -c ${shellLine([command])}`,
      ') >"$1.out" 2>&1',
      'echo $? >"$1.exit"\n',
    ];
    writeFileSync(this.script(run), script.join("\n"), { mode: 0o600 });
  }

  /** The result of the run's current attempt, which is started if need be. `ended` may be called when it is in. */
  result(run: Run, ended: () => void): CheckResult | undefined {
    const stem = this.stem(run);
    // Before the exit code is read, which is written just before the process ends.
    const isGone = readText(`${stem}.pid`)?.endsWith("\n") && this.pidOf(run) === undefined;
    const exit = readText(`${stem}.exit`);
    if (exit?.endsWith("\n") || isGone) return { exit: exit ? Number(exit) : KILLED, output: tailOf(`${stem}.out`) };
    if (this.started.has(stem)) return undefined;
    try {
      statSync(this.script(run));
      const argv = ["/bin/sh", this.script(run), stem];
      Bun.spawn(argv, { env: {}, cwd: "/", detached: true, stdio: ["ignore", "ignore", "ignore"] }).exited.then(ended);
      this.started.add(stem);
      return undefined;
    } catch (error) {
      return { exit: COULD_NOT_RUN, output: errorMessage(error) };
    }
  }

  /** Ends a check that is under way, and removes the run's files. */
  async discard(run: Run): Promise<void> {
    if (!run.verify) return;
    const pid = this.pidOf(run);
    const processes = pid === undefined ? [] : processTree(pid, () => true);
    await endProcesses(processes, GRACE_MS);
    rmSync(join(this.directory, run.id), { recursive: true, force: true, maxRetries: 2 });
    for (const stem of this.started) if (stem.includes(run.id)) this.started.delete(stem);
  }

  private pidOf(run: Run): number | undefined {
    const pid = Number(readText(`${this.stem(run)}.pid`));
    return pid > 0 && processTable.argv(pid).join(" ").includes(this.stem(run)) ? pid : undefined;
  }

  private script({ id }: Run): string {
    return join(this.directory, id, "check");
  }

  private stem({ id, verify }: Run): string {
    return join(this.directory, id, String(verify?.attempt));
  }
}

function tailOf(path: string): string {
  const tail = ifPresent(() => readFrom(path, Math.max(0, statSync(path).size - TAIL_BYTES), TAIL_BYTES).bytes);
  return Bun.stripANSI(tail?.toString() ?? "").trim();
}
