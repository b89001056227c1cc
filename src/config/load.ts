import { realpathSync } from "node:fs";
import { errorMessage, UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { checkText } from "./check.ts";
import { configFile, FILE_NAMES, type FileName, presentCopies } from "./files.ts";
import { type Config, DEFAULT_CONFIG } from "./keys.ts";
import { KEY_FILES } from "./places.ts";
import type { ConfigProblem } from "./problem.ts";
import { readSettings, withoutMark } from "./read.ts";

export { type ConfigProblem, describeProblem } from "./problem.ts";

/** The settings in force. It never throws: whatever cannot be used is a problem, and has its default. */
export function loadConfig(env: Env): { config: Config; problems: ConfigProblem[] } {
  let config = DEFAULT_CONFIG;
  const problems: ConfigProblem[] = [];
  for (const name of FILE_NAMES) {
    let file = `${name}.toml`;
    try {
      file = configFile(name, env);
      problems.push(...hiddenCopies(name, env));
      const keyFile = KEY_FILES.find((candidate) => candidate === name);
      if (!keyFile) continue;
      const checked = checkText(keyFile, file, withoutMark(readSettings(file) ?? ""));
      config = { ...config, ...checked.values };
      problems.push(...checked.problems);
    } catch (error) {
      const message = errorMessage(error);
      const fix = error instanceof UserError ? error.fix : "move the file away and run `rimz config init`";
      problems.push({ severity: "error", file, line: undefined, message, fix });
      // Without a home to look in, every other file fails in the same way.
      if (file === `${name}.toml`) break;
    }
  }
  return { config, problems };
}

function hiddenCopies(name: FileName, env: Env): ConfigProblem[] {
  const [used = "", ...others] = presentCopies(name, env);
  return others
    .filter((file) => realpathSync(file) !== realpathSync(used))
    .map((file) => ({
      severity: "warning",
      file,
      line: undefined,
      message: `ignored, because ${used} exists too`,
      fix: "move your settings into one of the two, and remove the other",
    }));
}
