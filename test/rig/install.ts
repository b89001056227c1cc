import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CHECKOUT, type Sandbox } from "./sandbox.ts";

/** Copies the working tree as a clone would have it, with any edits that are not committed yet. */
export function copyCheckout(sandbox: Sandbox, name = "checkout"): string {
  const copy = join(sandbox.home, name);
  const ignored = /(^|\/)(node_modules|\.git|[^/]*\.tgz)$/;
  cpSync(CHECKOUT, copy, { recursive: true, filter: (path) => !ignored.test(path.slice(CHECKOUT.length)) });
  return copy;
}

/** What npm needs of this machine to reach its registry and its cache from a sandbox. */
export function npmEnvironment(): Record<string, string | undefined> {
  const settings =
    /^(npm_config_(registry|offline|cafile)|(https?|no)_proxy|node_extra_ca_certs|ssl_cert_(file|dir))$/i;
  const paths = Bun.spawnSync(["npm", "config", "get", "userconfig", "globalconfig", "cache"]).stdout.toString();
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => settings.test(name))),
    ...Object.fromEntries([...paths.matchAll(/^(\w+)=(.*)$/gm)].map(([, name, path]) => [`npm_config_${name}`, path])),
    npm_config_prefer_offline: "true",
    npm_config_update_notifier: "false",
  };
}

/**
 * Installs the package as a user would, into the sandbox, and makes it the sandbox's `rimz`. It is not put on PATH.
 * With no network this works from npm's cache, which `npm test` fills before it runs test/real.
 */
export async function installPackage(sandbox: Sandbox, from: "tarball" | "git", checkout = CHECKOUT): Promise<void> {
  const scratch = mkdtempSync(join(sandbox.directory, "package-"));
  const prefix = join(sandbox.home, "npm prefix");
  const env = npmEnvironment();
  const run = async (...argv: string[]) => {
    const { exitCode, stdout, stderr } = await sandbox.run(argv, { cwd: scratch, env });
    if (exitCode !== 0) throw new Error(`${argv.join(" ")} exited ${exitCode}\n${stdout}${stderr}`);
  };

  let spec: string;
  if (from === "tarball") {
    await run("npm", "pack", checkout);
    spec = join(scratch, readdirSync(scratch)[0] ?? "");
  } else {
    await run("git", "init", "-q");
    await run("git", `--work-tree=${checkout}`, "add", "-A");
    await run("git", "commit", "-qm", "The working tree");
    spec = `git+${pathToFileURL(scratch)}`;
  }
  await run("npm", "install", "--global", "--no-audit", `--prefix=${prefix}`, spec);
  rmSync(scratch, { recursive: true });

  sandbox.rimz = join(prefix, "bin/rimz");
  // An installed package compiles into its user's home, so its build goes when the sandbox does.
  delete sandbox.env.RIMZ_BUILDS;
}
