import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { launcherPath } from "../os/build.ts";
import { UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { findProgram } from "../os/run.ts";
import { BUILT_IN_DECLARATIONS, SHIPPED } from "./bundles.ts";
import { type Declaration, SECTIONS, scanSection } from "./declaration.ts";
import { readPlainText } from "./files.ts";

const CLONE_MS = 120_000;
/** Where a repository may keep a home's directories. The last is where RimZ keeps its own. */
const HOMES = ["", ".rimz", "src/definitions/bundles"];

/** Definitions to install from, laid out as in a home. */
export interface BundleSource extends Disposable {
  declarations: readonly Declaration[];
  text(declaration: Declaration): string;
  trait(name: string): string | undefined;
}

export const shippedBundles: BundleSource = {
  declarations: BUILT_IN_DECLARATIONS,
  text: ({ section, name }) => (SHIPPED as Record<string, Record<string, string>>)[section]?.[name] ?? "",
  trait: () => undefined,
  [Symbol.dispose]() {},
};

/** The repository that this very package is a checkout of. npm keeps no record of where an install came from. */
export function ownRepository(): string | undefined {
  const root = resolve(dirname(launcherPath()), "..");
  return existsSync(join(root, ".git")) ? root : undefined;
}

export async function clonedBundles(
  url: string,
  ref: string | undefined,
  env: Env,
  cwd: string,
): Promise<BundleSource> {
  const git = findProgram("git", env);
  if (!git) throw new UserError("failed", "no `git` on PATH", { fix: "install Git" });
  const clone = mkdtempSync(join(env.TMPDIR || tmpdir(), "rimz-bundles-"));
  const remove = (): void => rmSync(clone, { recursive: true, force: true });
  try {
    // A link in a stranger's repository could lead to any of the user's files, so links arrive as plain text.
    const flags = ["--quiet", "--depth=1", "--config=core.symlinks=false", ...(ref ? [`--branch=${ref}`] : [])];
    const child = Bun.spawn([git, "clone", ...flags, "--", url, clone], {
      env,
      cwd,
      stderr: "pipe",
      timeout: CLONE_MS,
    });
    const [complaint, code] = await Promise.all([child.stderr.text(), child.exited]);
    if (code !== 0) {
      const reason = /^fatal: (.*)/m.exec(complaint)?.[1] ?? (complaint.trim() || "it took too long");
      throw new UserError("failed", `cannot fetch ${url}: ${reason}`, {
        fix: ref
          ? `check the address, and that ${ref} is a branch or a tag there`
          : "check the address and your access",
      });
    }
    const home = HOMES.map((path) => join(clone, path)).find((path) => existsSync(join(path, "teams")));
    if (!home) {
      throw new UserError("failed", `${url} has no teams`, {
        fix: "it needs teams/NAME.md, with agents/ beside teams/",
      });
    }
    return {
      declarations: SECTIONS.flatMap((section) => scanSection(home, section)),
      text: ({ source }) => readPlainText(source) ?? "",
      trait: (name) => readPlainText(join(home, "traits", `${name}.md`)),
      [Symbol.dispose]: remove,
    };
  } catch (error) {
    remove();
    throw error;
  }
}
