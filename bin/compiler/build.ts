import { closeSync, fsyncSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../src/os/errors.ts";
import { writeStamp } from "./stamp.ts";

/** Compiles the package at `source` into a new directory under `builds`, and gives that directory. */
export async function compile(builds: string, source: string): Promise<string> {
  const builtAt = Date.now();
  const build = join(builds, `build-${builtAt}`);
  mkdirSync(build);
  try {
    await writeStamp(build, source);
    // Bun keeps its scratch files in the working directory.
    process.chdir(build);
    await bundle(source, join(build, "rimz"), builtAt);
    // After a power cut, a program cut short would pass for a fresh one.
    const program = openSync(join(build, "rimz"), "r");
    fsyncSync(program);
    closeSync(program);
    writeFileSync(join(build, "source"), source);
    return build;
  } catch (error) {
    rmSync(build, { recursive: true, force: true });
    throw error;
  }
}

async function bundle(source: string, outfile: string, builtAt: number): Promise<void> {
  const { success, logs } = await Bun.build({
    entrypoints: [join(source, "bin/compiler/entry.ts")],
    tsconfig: join(source, "tsconfig.json"),
    compile: { outfile, autoloadDotenv: false, autoloadBunfig: false },
    bytecode: true,
    format: "esm",
    splitting: true,
    minify: { syntax: true },
    define: { RIMZ_BUILT_AT: String(builtAt), RIMZ_PACKAGE: JSON.stringify(source) },
    throw: false,
  });
  if (success) return;
  const absent = logs.flatMap((log) => ("specifier" in log && !log.specifier.startsWith(".") ? log.specifier : []));
  if (absent.length > 0) {
    throw new UserError("failed", `RimZ's dependencies are not installed: ${[...new Set(absent)].join(", ")}`, {
      fix: `run \`npm install\` in ${source}`,
    });
  }
  const problems = logs.map(({ position, message }) =>
    position ? `${position.file}:${position.line}: ${message}` : message,
  );
  throw new UserError("failed", `RimZ does not compile:\n${problems.join("\n")}`, {
    fix: logs.some((log) => log.position) ? "mend that source, or install RimZ again" : "check the disk's free space",
  });
}
