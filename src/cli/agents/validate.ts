import { type ConfigProblem, describeProblem } from "../../config/problem.ts";
import { validate } from "../../definitions/listing.ts";
import { UserError } from "../../os/errors.ts";
import { tilde } from "../../os/paths.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json } from "../command.ts";
import { openCatalogue } from "./catalogue.ts";

export const command = defineCommand({
  summary: "Check every profile and team",
  details:
    "It lists those that can be launched, then the first mistake in each of the others, with its file, its line and a fix, and exits 1 if there is one. " +
    "It writes nothing. Whether an agent is installed is checked only at launch.",
  flags: { json },
  examples: ["rimz agents validate", "rimz agents validate --json"],
  run(_, context) {
    const { out, env } = context;
    const { catalogue, problems: inSettings } = openCatalogue(context);
    const { rows, problems } = validate(catalogue, env);
    const { error: errors = [], warning: warnings = [] } = Object.groupBy(
      [...inSettings, ...problems],
      (it) => it.severity,
    );
    out.result({ rows, errors: errors.map(asJson), warnings: warnings.map(asJson) }, () =>
      table([
        ["NAMESPACE", "NAME", "KIND", "MODEL", "EFFORT", "SOURCE"].map((title) => span(title, { dim: true })),
        ...rows.map(({ namespace, name, kind, model, effort, source }) => [
          span(namespace),
          span(name, { bold: true }),
          ...[kind, model, effort].map((value) => span(value ?? "-")),
          span(tilde(source, env)),
        ]),
      ]),
    );
    if (!out.isJson) {
      for (const problem of errors) out.error(describeProblem(problem), problem.fix);
      for (const problem of warnings) out.warn(describeProblem(problem), problem.fix);
    }
    if (errors.length === 0) return;
    throw new UserError("failed", `${errors.length} ${errors.length > 1 ? "mistakes" : "mistake"} found`, {
      fix: "all that is listed still launches",
    });
  },
});

function asJson({ file, line, message, fix }: ConfigProblem) {
  return { path: file, line: line ?? null, message, fix };
}
