import { revokeProject } from "../../trust/decisions.ts";
import { readProject } from "../../trust/project.ts";
import { defineCommand, json } from "../command.ts";
import { report, rootOf } from "./report.ts";

export const command = defineCommand({
  summary: "Take back the grant for this project's config",
  details: "Running agents are not stopped, and the agents' own trust in the folder stays.",
  flags: { json },
  run(_, context) {
    const root = rootOf(context);
    revokeProject(root, context.env);
    report(readProject(root, context.env), context, { fields: [], prompts: [] });
  },
});
