import { adapters } from "../adapters/registry.ts";
import { KEY_NAMES } from "../config/keys.ts";
import { valueAt } from "../config/values.ts";
import { UserError } from "../os/errors.ts";
import { configError } from "./config-file.ts";
import { projectEnv } from "./env.ts";
import { type Project, promptText } from "./project.ts";

/** What in a config would fail a launch, or do nothing, once it is trusted. */
export function projectWarnings(project: Project): UserError[] {
  const uses = [
    ...[...project.prompts.keys()].map((name) => () => promptText(project, name)),
    ...adapters.map(
      ({ kind }) =>
        () =>
          projectEnv({ ...project, state: "trusted" }, kind),
    ),
  ];
  const failures = uses.flatMap((use) => {
    try {
      use();
      return [];
    } catch (error) {
      if (error instanceof UserError) return [error];
      throw error;
    }
  });
  const ignored = KEY_NAMES.filter((name) => valueAt(project.data, name.split(".")) !== undefined).map((name) =>
    configError(project, name.split("."), `${name} is ignored in a project`, "set it with `rimz config set`"),
  );
  return [...new Map([...failures, ...ignored].map((warning) => [warning.message, warning])).values()];
}
