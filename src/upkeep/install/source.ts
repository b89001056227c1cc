import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFileSync } from "atomically";
import { UserError } from "../../os/errors.ts";
import { makeDirectory, readText } from "../../os/files.ts";
import { type Env, rimzHome, userHome } from "../../os/paths.ts";

const GIT = /^(git(\+(https?|ssh|file))?:\/\/|(github|gitlab|bitbucket):)./;
const GITHUB_SHORTHAND = /^\w[\w.-]*\/[\w.-]+(#\S+)?$/;
const TARBALL = /^https?:\/\/\S+\.(tgz|tar\.gz)(\?\S*)?$/;

function sourcePath(home: string): string {
  return join(home, "update-source");
}

export function rememberedSource(env: Env): string | undefined {
  return readText(sourcePath(rimzHome(env)))?.trim() || undefined;
}

export function rememberSource(source: string, env: Env): void {
  const path = sourcePath(rimzHome(env));
  makeDirectory(dirname(path));
  // A URL may carry a token.
  writeFileSync(path, `${source}\n`, { mode: 0o600 });
}

/**
 * A source in a form that npm reads the same from any directory, and never as a name in a registry:
 * RimZ is in none, so a package of that name there is somebody else's.
 */
export function parseSource(spec: string, cwd: string, env: Env): string {
  if (GIT.test(spec) || TARBALL.test(spec)) return spec;
  if (/^(https?|ssh):\/\/\S+$/.test(spec)) return `git+${spec}`;
  if (/^git@[\w.-]+:\S+$/.test(spec)) return `git+ssh://${spec}`;
  const path = resolve(
    cwd,
    spec.replace(/^file:(\/\/)?/, "").replace(/^~(?=\/)/, () => userHome(env)),
  );
  if (spec && existsSync(path)) return path;
  if (/^(file:|[.~/])|\.(tgz|tar\.gz)$/.test(spec)) {
    throw new UserError("failed", `there is nothing at ${path}`, { fix: "name a clone or a tarball with --from" });
  }
  if (GITHUB_SHORTHAND.test(spec)) return `github:${spec}`;
  throw new UserError("usage", `'${spec}' is not a Git URL, a directory or a tarball`, {
    fix: "name one of those with --from: a registry's package of that name is not RimZ",
  });
}

export function atVersion(source: string, tag: string): string {
  if (!/^\w[\w.+/-]*$/.test(tag)) {
    throw new UserError("usage", `'${tag}' is not the name of a tag`, { fix: "give a tag, a branch or a commit" });
  }
  if (GIT.test(source)) return `${source.replace(/#.*/, "")}#${tag}`;
  const isClone = statSync(source, { throwIfNoEntry: false })?.isDirectory() && existsSync(join(source, ".git"));
  if (isClone) return `git+${pathToFileURL(source)}#${tag}`;
  throw new UserError("usage", `${source} is not a Git repository, so it has no ${tag}`, {
    fix: "leave out --version, or name a repository with --from",
  });
}
