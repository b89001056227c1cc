import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../os/errors.ts";
import { isReadOnly, listDirectory, readText } from "../../os/files.ts";
import type { Env } from "../../os/paths.ts";
import { pidExists } from "../../os/process.ts";
import { GLOBAL_PLACE, installation, npm, PACKAGE_NAME } from "./npm.ts";

const STAGE = /^\.rimz-update-(\d+)-/;
/** A file that a package which only shares our name would not have. */
const OUR_FILE = "bin/compiler/entry.ts";
const TRIAL_RUN_MS = 120_000;

/** The global install that an update replaces. Throws where this is none, or is not the user's to change. */
export function updatablePackage(): string {
  const { directory, prefix } = installation();
  if (prefix === undefined) {
    const fix = existsSync(join(directory, ".git"))
      ? "run `git pull && npm install` there, then `rimz reload`"
      : "replace it in the way that it was put there, then run `rimz reload`";
    throw new UserError("failed", `this rimz runs from the checkout ${directory}, not from a global npm install`, {
      fix,
    });
  }
  if (!isReadOnly(dirname(directory)) && !isReadOnly(directory)) return directory;
  throw new UserError("failed", `you cannot write to ${dirname(directory)}`, {
    fix: "run `npm install -g SOURCE` as its owner, then `rimz reload` as yourself",
  });
}

/**
 * Has npm install `spec` beside the package, tries it, and swaps the two. Installing in place would leave the panes
 * without a `rimz` for seconds, and for good if the new one did not compile.
 */
export async function replacePackage(
  directory: string,
  spec: string,
  env: Env,
): Promise<{ version: string; changed: boolean }> {
  const parent = dirname(directory);
  for (const name of listDirectory(parent)) {
    const owner = STAGE.exec(name)?.[1];
    if (owner && !pidExists(Number(owner))) rmSync(join(parent, name), { recursive: true, force: true });
  }
  // In the same directory, because a rename cannot cross file systems.
  const stage = mkdtempSync(join(parent, `.rimz-update-${process.pid}-`));
  try {
    const { tarball, version } = await fetchPackage(spec, stage, env);
    await npm(["install", "--global", "--include=optional", `--prefix=${stage}`, tarball], env, {
      what: `npm could not install ${spec}`,
      fix: "check the network and npm's registry; nothing was changed",
    });
    const staged = join(stage, GLOBAL_PLACE);
    if (fingerprint(staged) === fingerprint(directory)) return { version, changed: false };
    await tryOut(staged, join(stage, "builds"), env);
    swap(directory, staged, join(stage, "previous"));
    return { version, changed: true };
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

/** Packed first, since npm would install a directory as a link to it. */
async function fetchPackage(spec: string, stage: string, env: Env): Promise<{ tarball: string; version: string }> {
  const printed = await npm(["pack", "--json", `--pack-destination=${stage}`, "--", spec], env, {
    what: `npm could not fetch ${spec}`,
    fix: "check the source, its tag and your access, or name another with --from",
  });
  type Packed = { name: string; version: string; filename: string; files: { path: string }[] };
  const [packed] = Object.values<Packed>(JSON.parse(printed));
  if (packed?.name === PACKAGE_NAME && packed.files.some(({ path }) => path === OUR_FILE)) {
    return { tarball: join(stage, packed.filename), version: packed.version };
  }
  throw new UserError("failed", `${spec} is not RimZ, and nothing was changed`, {
    fix: "name RimZ's own repository or tarball with --from",
  });
}

async function tryOut(directory: string, builds: string, env: Env): Promise<void> {
  const child = Bun.spawn([join(directory, "bin/rimz"), "ping"], {
    env: { ...env, RIMZ_BUILDS: builds },
    stdin: "ignore",
    stderr: "pipe",
    timeout: TRIAL_RUN_MS,
  });
  const [complaint, code] = await Promise.all([child.stderr.text(), child.exited]);
  if (code === 0) return;
  throw new UserError("failed", `the new version does not run, and nothing was changed\n${complaint.trim()}`, {
    fix: "choose another with --version or --from",
  });
}

function swap(directory: string, staged: string, aside: string): void {
  renameSync(directory, aside);
  try {
    renameSync(staged, directory);
  } catch (error) {
    renameSync(aside, directory);
    throw error;
  }
}

/** Of the package's own files. Its dependencies are pinned by one of them. */
function fingerprint(directory: string): string {
  const hash = new Bun.CryptoHasher("sha256").update(readText(join(directory, "package.json")) ?? "");
  for (const folder of ["bin", "src", "docs"].filter((name) => existsSync(join(directory, name)))) {
    const cwd = join(directory, folder);
    for (const file of [...new Bun.Glob("**").scanSync({ cwd, dot: true })].sort()) {
      hash.update(`\0${folder}/${file}\0`).update(readFileSync(join(cwd, file)));
    }
  }
  return hash.digest("hex");
}
