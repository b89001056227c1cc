import type { Env } from "./paths.ts";

export interface Ran {
  ok: boolean;
  stdout: string;
  stderr: string;
}

const PATIENCE_MS = 10_000;

export function findProgram(name: string, env: Env, cwd?: string): string | undefined {
  return Bun.which(name, { PATH: env.PATH ?? "", cwd }) ?? undefined;
}

/** Runs a short command to its end, with exactly this environment. */
export async function run(argv: string[], env: Env, cwd = "/"): Promise<Ran> {
  const child = Bun.spawn(argv, { env, cwd, stdin: "ignore", stderr: "pipe" });
  const readers = [child.stdout.getReader(), child.stderr.getReader()];
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    child.kill("SIGKILL");
    // A client may have handed its pipes to a frozen server, which never closes them.
    for (const reader of readers) reader.cancel();
  }, PATIENCE_MS);
  const [[stdout = "", stderr = ""], code] = await Promise.all([Promise.all(readers.map(readAll)), child.exited]);
  clearTimeout(timer);
  if (isLate) return { ok: false, stdout, stderr: `no answer in ${PATIENCE_MS / 1000} s` };
  return { ok: code === 0, stdout, stderr: stderr.trim() };
}

async function readAll(reader: { read(): Promise<{ value?: Uint8Array | undefined }> }): Promise<string> {
  const chunks: Uint8Array[] = [];
  for (let { value } = await reader.read(); value; { value } = await reader.read()) chunks.push(value);
  return Buffer.concat(chunks).toString();
}

/** Becomes another program, so that no process of ours stays behind it. `argv[0]` is a path. */
export function replaceProcess(argv: [string, ...string[]], env: Env): never {
  // Bun ignores these two, and the program would inherit that. A handler is reset by the exec instead.
  for (const signal of ["SIGPIPE", "SIGXFSZ"]) process.on(signal, () => {});
  process.execve?.(argv[0], argv, { ...env });
  throw new Error(`could not run ${argv[0]}`);
}
