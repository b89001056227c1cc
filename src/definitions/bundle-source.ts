import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Git } from "../git/git.ts";
import { launcherPath } from "../os/build.ts";
import { UserError } from "../os/errors.ts";
import { makeDirectory } from "../os/files.ts";
import { type Env, rimzHome } from "../os/paths.ts";
import { BUILT_IN_DECLARATIONS, SHIPPED } from "./bundles.ts";
import { type Declaration, SECTIONS, scanSection } from "./declaration.ts";
import { readPlainText } from "./files.ts";

const CLONE = { timeoutMs: 120_000, remote: true };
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
  const cache = join(rimzHome(env), "cache");
  makeDirectory(cache);
  const clone = mkdtempSync(join(cache, "bundles-"));
  const remove = (): void => rmSync(clone, { recursive: true, force: true });
  try {
    // A link in a stranger's repository could lead to any of the user's files, so links arrive as plain text.
    const flags = ["--quiet", "--depth=1", "--config=core.symlinks=false", ...(ref ? [`--branch=${ref}`] : [])];
    const { code, stderr } = await new Git(cwd, env).run(["clone", ...flags, "--", url, clone], CLONE);
    if (code !== 0) {
      const reason = /^fatal: (.*)/m.exec(stderr)?.[1] ?? (stderr || `exit code ${code}`);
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
