import { plainLine } from "../../term/sanitize.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "List your subagents, or from a shell those of the lane",
  aliases: ["ls"],
  flags: { json },
  async run(_, context) {
    const { out } = context;
    const children = await connect(context).call("subagents.list", {});
    if (children.length === 0 && !out.isJson) return out.note("No subagents.");
    out.result(children, () =>
      table([
        ["NAME", "PARENT", "AGENT", "STATUS", "RUN", "TASK"].map((title) => span(title, { dim: true })),
        ...children.map(({ name, parent, kind, status, run_status, description }) =>
          [name, parent, kind, status, run_status, plainLine(description)].map((text) => span(text)),
        ),
      ]),
    );
  },
});
