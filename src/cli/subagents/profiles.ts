import { findProgram } from "../../os/run.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json } from "../command.ts";

export const command = defineCommand({
  summary: "List what can be launched as a subagent",
  flags: { json },
  async run(_, { out, env }) {
    const { adapters } = await import("../../adapters/registry.ts");
    const profiles = adapters
      .filter(({ command, installHint }) => installHint !== undefined && findProgram(command[0], env))
      .map(({ kind, name }) => ({ name: kind, source: "kind", agent: kind, description: name }));
    if (profiles.length === 0 && !out.isJson) return out.note("No agent is installed.");
    out.result(profiles, () =>
      table(profiles.map(({ name, description }) => [span(name, { bold: true }), span(description)])),
    );
  },
});
