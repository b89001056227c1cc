import { realpathSync } from "node:fs";
import { errorMessage, UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { checkText } from "./check.ts";
import { configDirectories, configFile, FILE_NAMES, type FileName, presentCopies } from "./files.ts";
import { type Config, DEFAULT_CONFIG } from "./keys.ts";
import { KEY_FILES } from "./places.ts";
import type { ConfigProblem } from "./problem.ts";
import { readSettings, withoutMark } from "./read.ts";

export { type ConfigProblem, describeProblem } from "./problem.ts";

/** The settings in force. It never throws: whatever cannot be used is a problem, and has its default. */
export function loadConfig(env: Env): { config: Config; problems: ConfigProblem[] } {
  const config = { ...DEFAULT_CONFIG };
  const problems: ConfigProblem[] = [];
  const attempt = (file: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      const fix = error instanceof UserError ? error.fix : "move the file away, and run `rimz config init`";
      problems.push({ severity: "error", file, line: undefined, message: errorMessage(error), fix });
    }
  };

  attempt("config.toml", () => configDirectories(env));
  if (problems.length > 0) return { config, problems };

  for (const name of FILE_NAMES) attempt(configFile(name, env), () => problems.push(...hiddenCopies(name, env)));
  for (const name of KEY_FILES) {
    const file = configFile(name, env);
    attempt(file, () => {
      const checked = checkText(name, file, withoutMark(readSettings(file) ?? ""));
      Object.assign(config, checked.values);
      problems.push(...checked.problems);
    });
  }
  return { config, problems };
}

function hiddenCopies(name: FileName, env: Env): ConfigProblem[] {
  const [used = "", ...others] = presentCopies(name, env);
  const target = (path: string): string => ifPresent(() => realpathSync(path)) ?? path;
  return others
    .filter((file) => target(file) !== target(used))
    .map((file) => ({
      severity: "warning",
      file,
      line: undefined,
      message: `ignored, because ${used} exists too`,
      fix: "move your settings into one of the two, and remove the other",
    }));
}
