import { parseDuration } from "../../os/duration.ts";
import { UserError } from "../../os/errors.ts";
import { shellLine } from "../../os/shell.ts";
import type { Stopped } from "../../runs/stop-methods.ts";
import { defineCommand, json, maybeValued, toggle } from "../command.ts";
import { connect } from "../connect.ts";
import type { Output } from "../output.ts";
import { agentOrRun } from "./reference.ts";

const USUAL_REST = "3m";

export const command = defineCommand({
  summary: "Close an agent's pane, and end its run, its subagents and the processes that it started",
  args: { ref: agentOrRun },
  flags: {
    all: toggle("Stop every agent that the address matches"),
    whenIdle: maybeValued(
      "DURATION",
      "separate",
      `Return now, and stop it once it has rested this long (default: ${USUAL_REST}) with nothing owed; off withdraws that`,
    ),
    json,
  },
  examples: ["rimz agents stop @coder", "rimz agents stop @codex --all", "rimz agents stop @coder --when-idle 10m"],
  async run({ ref, all, whenIdle }, context) {
    const { out } = context;
    const target = { ref, all: all || /^@?all(#|$)/.test(ref) };
    if (whenIdle === undefined) return printStopped(await connect(context).call("agents.stop", target), out);
    const rest = whenIdle === true ? USUAL_REST : whenIdle;
    const afterMs = rest === "off" ? undefined : parseDuration(rest, "--when-idle");
    const agents = await connect(context).call("agents.stopWhenIdle", { ...target, afterMs });
    out.result({ agents }, () =>
      agents.map(({ address, was_pending }) => {
        if (afterMs !== undefined) return `${address} will stop after ${rest} of rest`;
        return was_pending ? `${address} will keep running` : `${address} had no stop pending`;
      }),
    );
  },
});

export function printStopped(agents: Stopped, out: Output): void {
  out.result({ agents }, () =>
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
}
