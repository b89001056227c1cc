import { stringify } from "smol-toml";
import { lookUp } from "../../config/get.ts";
import { describeProblem, loadConfig } from "../../config/load.ts";
import { refuseErrors } from "../../config/problem.ts";
import { isTable, tomlValue } from "../../config/values.ts";
import { defineCommand, json, optional } from "../command.ts";

export const command = defineCommand({
  summary: "Print the value in force of a key, a table or everything",
  details:
    "Defaults are included. A value is printed bare, and a table as TOML. " +
    "An unknown key, an unset key with no default, or an error in a settings file exits 1.",
  args: { key: optional("A dotted key or table; everything when left out") },
  flags: { json },
  examples: ["rimz config get agents.placement", "rimz config get agents.attention --json"],
  run({ key }, { env, out }) {
    const { config, problems } = loadConfig(env);
    for (const problem of problems) if (problem.severity === "warning") out.warn(describeProblem(problem), problem.fix);
    refuseErrors(problems);
    out.result(lookUp(config, key ?? ""), format);
  },
});

function format(value: unknown): string {
  if (isTable(value)) return stringify(value).trimEnd();
  return typeof value === "string" ? value : tomlValue(value);
}
