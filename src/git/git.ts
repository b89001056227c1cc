import { availableParallelism } from "node:os";
import { UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import type { GitDirectories } from "./checkout.ts";

interface Options {
  /** Like the output, in `encoding`. */
  input?: string;
  /** For what is too large to hold. */
  inputFile?: string;
  outputFile?: string;
  /** `latin1` keeps every byte of a file's name, which need not be UTF-8. */
  encoding?: "utf8" | "latin1";
  timeoutMs?: number;
  /** It talks to another machine, so it gets no terminal on which ssh could ask for a password. */
  remote?: boolean;
}

interface Ended {
  code: number;
  stdout: string;
  stderr: string;
}

/** For work that grows with the size of a checkout. */
export const SLOW = { timeoutMs: 600_000 };

/** Set while one of Git's hooks runs. They would turn our commands on another checkout. */
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;
const UNATTENDED = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GH_PROMPT_DISABLED: "1",
  // A look of ours must never make an agent's commit find the index locked.
  GIT_OPTIONAL_LOCKS: "0",
  LANGUAGE: "en",
};
/** Both can name programs among the checked-out files, which a pull request's author wrote. */
const NO_HOOKS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="];

/** A limit on the processes that run at once. */
class Slots {
  private readonly waiting: (() => void)[] = [];

  constructor(private free: number) {}

  async use<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}

// Apart, so that a stalled network holds up nothing local.
const slots = { local: new Slots(Math.min(16, availableParallelism() + 1)), remote: new Slots(4) };

/** Runs Git, or a forge's command, in one directory: with the caller's environment, a time limit and no prompt. */
export class Git {
  constructor(
    readonly cwd: string,
    readonly env: Env,
  ) {}

  protected get location(): Env {
    return {};
  }

  run(args: string[], options: Options = {}): Promise<Ended> {
    return this.runProgram("git", [...NO_HOOKS, ...args], options);
  }

  /** The output of a command that must succeed, without its last line end. */
  async text(args: string[], options: Options = {}): Promise<string> {
    const { code, stdout, stderr } = await this.run(args, options);
    if (code === 0) return stdout.replace(/\n$/, "");
    const verb = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
    throw new UserError("failed", `git ${verb} failed in ${this.cwd}: ${stderr || `exit code ${code}`}`, {
      fix: "mend what Git reports, and try again",
    });
  }

  /** The records of an output that has one a line or, with `-z`, ends each in a zero byte. */
  async list(args: string[], options: Options = {}): Promise<string[]> {
    return (await this.text(args, options)).split(args.includes("-z") ? "\0" : "\n").filter(Boolean);
  }

  /** The output, or undefined where the command fails. */
  async ask(args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.run(args);
    return code === 0 ? stdout.replace(/\n$/, "") : undefined;
  }

  commitOf(ref: string): Promise<string | undefined> {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  }

  async runProgram(name: string, args: string[], options: Options = {}): Promise<Ended> {
    const { input, inputFile, outputFile, encoding = "utf8", timeoutMs = 60_000, remote = false } = options;
    const program = findProgram(name, this.env);
    if (!program) throw new UserError("failed", `${name} is not on the PATH`, { fix: `install ${name}` });
    const inherited = Object.entries(this.env).filter(([variable]) => !LOCATING.test(variable));
    return slots[remote ? "remote" : "local"].use(async () => {
      const child = Bun.spawn([program, ...args], {
        cwd: this.cwd,
        env: { ...Object.fromEntries(inherited), ...UNATTENDED, ...this.location },
        stdin: inputFile ? Bun.file(inputFile) : input ? Buffer.from(input, encoding) : "ignore",
        stdout: outputFile ? Bun.file(outputFile) : "pipe",
        stderr: "pipe",
        detached: remote,
      });
      const late = Promise.withResolvers<never>();
      const timer = setTimeout(() => {
        // A remote call leads a process group, which has its ssh or its credential helper too.
        if (child.exitCode === null) process.kill(remote ? -child.pid : child.pid, "SIGTERM");
        const message = `${name} did not finish within ${timeoutMs / 1000} s in ${this.cwd}`;
        late.reject(new UserError("failed", message, { fix: `see what holds ${name} up, and try again` }));
      }, timeoutMs);
      const output = new Response(child.stdout instanceof ReadableStream ? child.stdout : "");
      const ended = Promise.all([output.arrayBuffer(), child.stderr.text(), child.exited]);
      const [bytes, stderr, code] = await Promise.race([ended, late.promise]).finally(() => clearTimeout(timer));
      return { code, stdout: Buffer.from(bytes).toString(encoding), stderr: stderr.trim() };
    });
  }
}

/**
 * Git for a checkout's files. Whoever can write them can also point its `.git` at settings that name programs, so
 * Git is told where the repository is. A command that compares files must be kept out of submodules as well.
 */
export class CheckoutGit extends Git {
  constructor(
    root: string,
    env: Env,
    readonly directories: GitDirectories,
  ) {
    super(root, env);
  }

  protected override get location(): Env {
    return { GIT_DIR: this.directories.own, GIT_COMMON_DIR: this.directories.common, GIT_WORK_TREE: this.cwd };
  }
}
