import { UserError } from "../../os/errors.ts";
import { shellLine } from "../../os/shell.ts";
import { defineCommand, json, toggle } from "../command.ts";
import { connect } from "../connect.ts";
import { reference } from "./reference.ts";

export const command = defineCommand({
  summary: "Close an agent's pane, and end the processes that it started",
  args: { ref: reference },
  flags: { all: toggle("Stop every agent that the address matches"), json },
  examples: ["rimz agents stop @coder", "rimz agents stop @codex --all"],
  async run({ ref, all }, context) {
    const agents = await connect(context).call("agents.stop", { ref, all: all || /^@?all(#|$)/.test(ref) });
    context.out.result({ agents }, () =>
      agents
        .filter(({ error }) => error === null)
        .flatMap(({ address, resume }) => [
          `stopped ${address}`,
          ...(resume ? [`  to pick its conversation up again: ${shellLine(resume)}`] : []),
        ]),
    );
    const failures = agents.flatMap(({ address, error }) =>
      error === null ? [] : `could not stop ${address}: ${error}`,
    );
    if (failures.length > 0)
      throw new UserError("failed", failures.join("\n"), { fix: "look at its pane, and end it from there" });
  },
});
