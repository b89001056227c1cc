import type { Env } from "./paths.ts";

export interface Ran {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export function findProgram(name: string, env: Env, cwd?: string): string | undefined {
  return Bun.which(name, { PATH: env.PATH ?? "", cwd }) ?? undefined;
}

/** Runs a short command to its end, with exactly this environment. */
export async function run(argv: string[], env: Env, cwd = "/"): Promise<Ran> {
  const child = Bun.spawn(argv, { env, cwd, stdin: "ignore", stderr: "pipe", timeout: 10_000 });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { ok: code === 0, stdout, stderr: stderr.trim() };
}

/** Becomes another program, so that no process of ours stays behind it. `argv[0]` is a path. */
export function replaceProcess(argv: [string, ...string[]], env: Env): never {
  // Bun ignores these two, and the program would inherit that. A handler is reset by the exec instead.
  for (const signal of ["SIGPIPE", "SIGXFSZ"]) process.on(signal, () => {});
  process.execve?.(argv[0], argv, { ...env });
  throw new Error(`could not run ${argv[0]}`);
}
