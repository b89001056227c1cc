import { type Checked, type Finding, note, ok, problem, warning } from "../os/doctor.ts";
import { type Env, tilde } from "../os/paths.ts";
import { FILE_NAMES, presentCopies } from "./files.ts";
import { type ConfigProblem, describeProblem, loadConfig } from "./load.ts";

export function findingOf(found: ConfigProblem, env: Env): Finding {
  const text = describeProblem({ ...found, file: tilde(found.file, env) });
  return (found.severity === "error" ? problem : warning)(text, found.fix);
}

export function checkConfig(env: Env): Checked {
  const { problems } = loadConfig(env);
  const files = FILE_NAMES.flatMap((name) => presentCopies(name, env).slice(0, 1));
  const sound = files.filter((file) => !problems.some((found) => found.file === file));
  const findings = [...sound.map((file) => ok(tilde(file, env))), ...problems.map((found) => findingOf(found, env))];
  return { findings: findings.length > 0 ? findings : [note("no files: the defaults apply")], facts: { files } };
}
