import { guardedKind } from "../../config/guarded.ts";
import { describeProblem } from "../../config/problem.ts";
import { tomlValue } from "../../config/values.ts";
import { defineCommand, required } from "../command.ts";
import { refuseAgent } from "./user-only.ts";

export const command = defineCommand({
  summary: "Change one key, keeping the file's comments and layout",
  details:
    "The key decides which file is changed, and a missing file starts from its template. " +
    "An unknown key, a whole table, a bad value, or an error already in that file exits 1 and changes nothing.",
  args: {
    key: required("A dotted key"),
    value: required("A TOML value; text needs no quotes"),
  },
  examples: ["rimz config set agents.placement tab", "rimz config set sidebar.focus_key Ctrl+g"],
  async run({ key, value: typed }, context) {
    const { env, out } = context;
    const kind = guardedKind(key);
    if (kind) await refuseAgent(context, `change ${key}, which is ${kind}`);
    // Help loads every verb, and should not pay for the TOML editor.
    const { setKey } = await import("../../config/set.ts");
    const { value, was, problems } = setKey(key, typed, env);
    for (const problem of problems) out.warn(describeProblem(problem), problem.fix);
    out.print(`set ${key} = ${tomlValue(value)}  (was ${was === undefined ? "unset" : tomlValue(was)})`);
  },
});
