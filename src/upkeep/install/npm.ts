import { dirname, resolve } from "node:path";
import { launcherPath } from "../../os/build.ts";
import { UserError } from "../../os/errors.ts";
import type { Env } from "../../os/paths.ts";
import { findProgram } from "../../os/run.ts";

export const PACKAGE_NAME = "rimz";
/** Where a global install is, below npm's prefix. */
export const GLOBAL_PLACE = `lib/node_modules/${PACKAGE_NAME}`;
const SHOWN_LINES = 8;

/** The package that this build was compiled from. Only a global install has a prefix. */
export function installation(): { directory: string; prefix: string | undefined } {
  const directory = resolve(dirname(launcherPath()), "..");
  const isGlobal = directory.endsWith(`/${GLOBAL_PLACE}`);
  return { directory, prefix: isGlobal ? resolve(directory, "../../..") : undefined };
}

/** Runs npm with the user's settings, and gives what it prints. No package's scripts run. */
export async function npm(args: string[], env: Env, failure: { what: string; fix: string }): Promise<string> {
  const program = findProgram("npm", env);
  if (!program) throw new UserError("failed", `${failure.what}: no \`npm\` on PATH`, { fix: "put Node's npm on PATH" });
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"];
  // From the top, so that no project's .npmrc applies. Git may ask for a password at the terminal.
  const child = Bun.spawn([program, ...flags, ...args], { env, cwd: "/", stdin: "inherit", stderr: "pipe" });
  const [output, complaint, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code === 0) return output;
  throw new UserError(
    "failed",
    [failure.what, ...complaint.trim().split("\n").slice(0, SHOWN_LINES)].join("\n"),
    failure,
  );
}
