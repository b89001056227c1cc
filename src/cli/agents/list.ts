import { defineCommand, json, optional, toggle } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "List the live agents, those that need you first",
  aliases: ["ls", "ps"],
  args: { scope: optional("A lane, branch or checkout (default: the current lane, or all from the project's root)") },
  flags: { all: toggle("Every lane", { short: "a" }), json },
  examples: ["rimz agents list", "rimz agents list '#billing' --json"],
  async run({ scope, all }, context) {
    const { out } = context;
    const { agents, lane, running } = await connect(context).call("agents.list", { scope, all });
    if (out.isJson) return out.json({ schema: 1, agents });
    if (!running) return out.note("The room is not running. Open it with `rimz`.");
    if (agents.length === 0)
      return out.note(
        `No agents${lane ? ` in #${lane}` : ""}. Launch one with \`rimz agents claude\`, or bring closed ones back with \`rimz agents resume${lane ? ` '#${lane}'` : ""}\`.`,
      );
    out.print((await import("./list-format.ts")).formatList(agents));
  },
});
