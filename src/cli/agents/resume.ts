import { UserError } from "../../os/errors.ts";
import { plural } from "../../term/format.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json, optional, valued } from "../command.ts";
import { connect } from "../connect.ts";
import { background } from "./launch-flags.ts";
import { brief } from "./list-format.ts";
import { conclude, resumeLines } from "./receipt.ts";

export const command = defineCommand({
  summary: "Bring back a lane's closed agents, or one agent, each with its conversation",
  details:
    "With no SCOPE it restores your own lane, and in the project's root it lists the lanes that can be resumed. " +
    "Profiles are read again, and the flags of the launch are given again. Subagents do not return.",
  args: { scope: optional("@agent, or a lane: '#lane', a worktree, a branch or a path") },
  flags: {
    worktree: valued("NAME", "This worktree's lane", { short: "w", excludes: ["fromPr"] }),
    fromPr: valued("N|URL", "The lane of this pull request's worktree"),
    bg: background,
    json,
  },
  examples: ["rimz agents resume '#billing'", "rimz agents resume @calm-heron"],
  async run({ scope, worktree, fromPr, bg, json }, context) {
    const { out } = context;
    if (scope !== undefined && (worktree ?? fromPr) !== undefined)
      throw new UserError("usage", `${scope} already says what to resume`, { fix: "leave the flag out" });
    const manner = { background: bg, interactive: context.interactive && !json };
    const client = connect(context);
    const receipt = await client.call("agents.resume", { scope: scope ?? worktree, fromPr, ...manner });
    if (receipt) return conclude(receipt, context, resumeLines);
    const lanes = await client.call("agents.resumable", {});
    if (lanes.length === 0)
      throw new UserError("failed", "there is nothing to resume", { fix: "launch an agent with `rimz agents claude`" });
    out.result({ lanes: lanes.map(({ about: _, ...lane }) => lane) }, () =>
      table(
        lanes.flatMap(({ lane, closed, about, live }) =>
          about.map(({ kind, task }, at) => [
            span(at === 0 ? `#${lane}` : "", { bold: true }),
            span(closed[at] ?? ""),
            span(kind),
            brief(task ?? ""),
            span(at === 0 && live > 0 ? `${plural(live, "agent")} still running` : "", { dim: true }),
          ]),
        ),
      ),
    );
    if (!json) out.note("Bring one back with `rimz agents resume '#LANE'`.");
  },
});
