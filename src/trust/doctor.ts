import { installedFolderKinds } from "../adapters/folder-trust.ts";
import { type Checked, note, ok, warning } from "../os/doctor.ts";
import { type Env, tilde } from "../os/paths.ts";
import { folderRow } from "./folders.ts";
import { readProject } from "./project.ts";
import { projectWarnings } from "./warnings.ts";

export function checkTrust(root: string, env: Env): Checked {
  const project = readProject(root, env);
  const [file, fix] = [tilde(project.path, env), "review it with `rimz trust`, then run `rimz trust grant`"];
  const standing = {
    no_config: note("no project config"),
    trusted: ok(`trusted: ${file}`),
    untrusted: warning(`untrusted: none of ${file} is in force`, fix),
    stale: warning(`stale: ${file} has changed since the grant, so none of it is in force`, fix),
  }[project.state];
  const mistakes = projectWarnings(project).map(({ message, fix }) => warning(message, fix));
  return { findings: [standing, ...mistakes], facts: { state: project.state } };
}

export function checkFolderTrust(folder: string, env: Env): Checked {
  const rows = installedFolderKinds(env).map((kind) => folderRow(kind, folder, env));
  const findings = rows.map(({ kind, state, fix }) => {
    if (fix === undefined) return ok(`${kind} has decided on this folder`);
    return warning(
      state === "restricted" ? `${kind} distrusts this folder` : `${kind} will ask whether to trust this folder`,
      fix,
    );
  });
  return {
    findings: rows.length > 0 ? findings : [note("no agent that asks is installed")],
    facts: { ready: { rows } },
  };
}
