import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { until } from "./wait.ts";

export const CHECKOUT = resolve(import.meta.dir, "../..");
const RIMZ = join(CHECKOUT, "bin/rimz");
/** Shared by all sandboxes, so that the source is compiled once. */
const BUILDS = join(CHECKOUT, "node_modules/.cache/rimz-builds");

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string | Uint8Array;
}

/** A machine of its own for one test: a home, a project, a whole environment and a private tmux socket. */
export class Sandbox {
  readonly directory: string;
  readonly home: string;
  /** First on `PATH`. */
  readonly bin: string;
  readonly project: string;
  readonly env: Record<string, string>;
  /** The `rimz` that `cli` runs. */
  rimz = RIMZ;

  constructor(options: { project?: string; git?: boolean; env?: Record<string, string>; outsideTmp?: boolean } = {}) {
    // Short, because socket paths under it are limited to about 100 bytes. Codex's sandbox can write all of /tmp.
    this.directory = realpathSync(mkdtempSync(options.outsideTmp ? "/var/tmp/rz-" : "/tmp/rz-"));
    this.home = join(this.directory, "home");
    this.bin = join(this.directory, "bin");
    this.project = join(this.home, options.project ?? "project");
    const [run, tmp] = [join(this.directory, "run"), join(this.directory, "tmp")];
    for (const path of [this.project, this.bin, run, tmp]) mkdirSync(path, { recursive: true, mode: 0o700 });
    const tools = ["node", "tmux", "git"].flatMap((tool) => Bun.which(tool) ?? []).map(dirname);
    this.env = {
      HOME: this.home,
      PATH: [...new Set([this.bin, ...tools, "/usr/bin", "/bin"])].join(":"),
      SHELL: "/bin/sh",
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      TMPDIR: tmp,
      TMUX_TMPDIR: run,
      XDG_RUNTIME_DIR: run,
      RIMZ_BUILDS: BUILDS,
      ...options.env,
    };
    this.write(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n");
    if (options.git !== false) {
      Bun.spawnSync(["sh", "-c", "git init -q && git commit -q --allow-empty -m start"], {
        cwd: this.project,
        env: this.env,
      });
    }
  }

  /** Writes a file, by a path that is absolute or relative to the home. */
  write(path: string, content: string | Uint8Array, mode?: number): string {
    const file = resolve(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  read(path: string): string {
    return readFileSync(resolve(this.home, path), "utf8");
  }

  async run(argv: string[], options: RunOptions = {}) {
    const child = Bun.spawn(argv, {
      cwd: options.cwd ?? this.project,
      env: { ...this.env, ...options.env },
      stdin: options.stdin === undefined ? "ignore" : Buffer.from(options.stdin),
      stderr: "pipe",
    });
    const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { exitCode, stdout, stderr };
  }

  cli(args: string[], options: RunOptions = {}) {
    return this.run([this.rimz, ...args], options);
  }

  /** Runs a `rimz` command that must succeed, and gives its output. */
  async ok(args: string[], options: RunOptions = {}): Promise<string> {
    return succeeded(`rimz ${args.join(" ")}`, await this.cli(args, options));
  }

  async json(args: string[], options: RunOptions = {}) {
    return JSON.parse(await this.ok([...args, "--json"], options));
  }

  async tmux(...args: string[]): Promise<string> {
    return succeeded(`tmux ${args.join(" ")}`, await this.run(["tmux", "-u", ...args])).replace(/\n$/, "");
  }

  /** The processes that this sandbox started, known by the scratch directory in their environment. */
  processes(): number[] {
    if (process.platform !== "linux") {
      const rows = Bun.spawnSync(["ps", "-axEww", "-o", "pid=,command="]).stdout.toString().split("\n");
      return rows.filter((row) => row.includes(`HOME=${this.directory}/`)).map((row) => Number.parseInt(row, 10));
    }
    return readdirSync("/proc")
      .map(Number)
      .filter((pid) => {
        try {
          return pid && readFileSync(`/proc/${pid}/environ`, "latin1").includes(`HOME=${this.directory}/`);
        } catch {
          return false;
        }
      });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await until("the sandbox's processes to end", () => {
      const pids = this.processes();
      for (const pid of pids) {
        try {
          process.kill(pid, "SIGKILL");
        } catch {
          // It ended by itself meanwhile.
        }
      }
      return pids.length === 0;
    });
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }
}

function succeeded(what: string, result: { exitCode: number; stdout: string; stderr: string }): string {
  if (result.exitCode !== 0) throw new Error(`${what} exited ${result.exitCode}\n${result.stdout}${result.stderr}`);
  return result.stdout;
}
