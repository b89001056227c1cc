import { readProject } from "../../trust/project.ts";
import { defineCommand, json } from "../command.ts";
import { report, rootOf } from "./report.ts";

export const command = defineCommand({
  summary: "Show whether this project is trusted, and what a grant would cover",
  flags: { json },
  examples: ["rimz trust", "rimz trust status --json"],
  run(_, context) {
    report(readProject(rootOf(context), context.env), context);
  },
});
