import type { CardJson } from "../../cards/json.ts";
import { type Env, tilde } from "../../os/paths.ts";
import type { RunJson } from "../../runs/json.ts";
import { formatAge, formatCount, formatDollars } from "../../term/format.ts";
import { plainText } from "../../term/sanitize.ts";
import { type Line, type Span, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json, toggle } from "../command.ts";
import { connect } from "../connect.ts";
import { ageOf, brief, statusCell } from "./list-format.ts";
import { agentOrRun } from "./reference.ts";

export const command = defineCommand({
  summary: "Show one agent, live or ended, and why it is in its status",
  aliases: ["inspect"],
  args: { ref: agentOrRun },
  flags: { capture: toggle("Add what its pane shows"), ansi: toggle("Keep the colours of the capture"), json },
  examples: ["rimz agents show @codex", "rimz agents show planner --json"],
  async run({ ref, capture, ansi }, context) {
    const { out, env } = context;
    const shown = await connect(context).call("agents.show", { ref, capture: capture || ansi, ansi });
    out.result(shown, ({ agent, run, messages = [], transcript, changes }) => {
      const history = changes.map(({ at, status, source, cause }) => [
        span(`  ${clockTime(at)}`, { dim: true }),
        span(status),
        span(source ? `${source}: ${cause}` : "", { dim: true }),
      ]);
      const open = messages.map(({ message_id, status, sender, text }) => [
        span(`  ${message_id}`, { dim: true }),
        ...[status, sender.from].map((word) => span(word)),
        brief(text),
      ]);
      const said = transcript.map(({ at, from, text }) => [
        span(`  ${clockTime(at)}`, { dim: true }),
        span(from),
        brief(text),
      ]);
      return [
        ...facts(agent, run, env),
        ...(open.length > 0 ? ["", "open messages", ...table(open)] : []),
        ...(said.length > 0 ? ["", "last said", ...table(said)] : []),
        ...(history.length > 0 ? ["", "recent changes", ...table(history)] : []),
      ];
    });
    if (shown.capture !== undefined && !out.isJson) out.printScreen(`\n${shown.capture}`);
  },
});

function clockTime(time: string | null): string {
  return new Date(time ?? 0).toTimeString().slice(0, 8);
}

function facts(agent: CardJson, run: RunJson | undefined, env: Env): Line[] {
  const { evidence, model, context, stats, placement, ask } = agent;
  const joined = (...parts: (string | number | null | false)[]): string => parts.filter(Boolean).join(" · ");
  const entries: [string, Span | string | null][] = [
    ["agent", joined(agent.handle, agent.kind, agent.mode && `${agent.mode} mode`, agent.pet_name)],
    ["status", statusCell(agent)],
    ["why", `${evidence.source}: ${evidence.cause}, at ${clockTime(evidence.at)} (${ageOf(evidence.at)} ago)`],
    [
      ask ? ask.kind : "reason",
      ask ? [ask.text, ...ask.options.map((option) => `○ ${option}`)].join("\n") : agent.reason,
    ],
    ["tip", agent.tip],
    ["task", agent.description],
    [
      "run",
      run ? joined(run.run_id, run.status, run.error, run.parked_at !== null && !run.completed_at && "parked") : null,
    ],
    ["deadline", run?.deadline_at && !run.completed_at ? clockTime(run.deadline_at) : null],
    [
      "verify",
      run?.verify ? joined(run.verify.command, `${run.verify.attempts} of ${run.verify.max_attempts} attempts`) : null,
    ],
    ["answer", run?.last_message ? brief(run.last_message) : null],
    ["stop", agent.idle_stop ? `after ${formatAge(1000 * agent.idle_stop.after_secs)} of rest` : null],
    ["model", joined(model.id, model.effort)],
    [
      "context",
      context.window
        ? `${formatCount(context.used_tokens)} of ${formatCount(context.window)} tokens (${context.fill_pct}%)`
        : null,
    ],
    ["cost", stats.cost_usd === null ? null : `${formatDollars(stats.cost_usd)}, as the agent reports it`],
    ["tools", joined(...Object.entries(stats.tool_calls).map(([tool, count]) => `${tool} ×${count}`))],
    [
      "subagents",
      agent.sub_agents.map((child) => joined(child.handle, child.status, child.task, child.type)).join("\n"),
    ],
    ["place", joined(`#${placement.channel}`, tilde(placement.cwd, env), placement.pane)],
    ["session", agent.session_id],
    ["transcript", agent.transcript_path && tilde(agent.transcript_path, env)],
  ];
  return table(
    entries.flatMap(([label, value]) => {
      const cells = !value
        ? []
        : typeof value === "string"
          ? plainText(value)
              .split("\n")
              .map((line) => span(line))
          : [value];
      return cells.map((cell, index) => [span(index === 0 ? label : "", { dim: true }), cell]);
    }),
  );
}
