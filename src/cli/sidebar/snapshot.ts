import { defineCommand, toggle } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "Print the sidebar's data as JSON",
  flags: { json: toggle("Accepted for symmetry: the output is always JSON") },
  examples: ["rimz sidebar snapshot --json | jq .cockpit.counts"],
  async run(_, context) {
    context.out.json(await connect(context).call("sidebar.snapshot", {}));
  },
});
