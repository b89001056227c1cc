import { tilde } from "../../os/paths.ts";
import { gap, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json } from "../command.ts";
import { connect } from "../connect.ts";

const HEADINGS = ["AGENT", "STATUS", "CWD", "PANE"];

export const command = defineCommand({
  summary: "List the panes, tab by tab",
  aliases: ["ls"],
  flags: { json },
  async run(_, context) {
    context.out.result(await connect(context).call("pane.list", {}), ({ tabs }) => {
      const rows = tabs
        .flatMap(({ panes }) => panes)
        .map(({ agent, kind, command, cwd, pane_id, self }) => [
          agent ? span(agent.handle) : span(kind === "sidebar" ? kind : command, { dim: true }),
          span(agent?.status ?? "-"),
          span(tilde(cwd, context.env)),
          span(self ? `${pane_id} (self)` : pane_id),
        ]);
      const lines = table([HEADINGS.map((text) => span(text, { dim: true })), ...rows]).map((row) => [gap(2), ...row]);
      const headings = lines.splice(0, 1);
      return [
        ...headings,
        ...tabs.flatMap(({ name, panes }) => [[span(name, { bold: true })], ...lines.splice(0, panes.length)]),
      ];
    });
  },
});
