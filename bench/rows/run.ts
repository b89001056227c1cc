import { statSync } from "node:fs";
import { join } from "node:path";
import { realAgents } from "../../test/rig/real-agents.ts";
import { until } from "../../test/rig/wait.ts";
import { LARGE } from "../agents.ts";
import type { Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

export const run: Row = async (room, quick) => {
  // The pause outlasts the exit of the agent before, which comes after its answer.
  const plan = { rounds: quick ? 3 : 20, warmUp: 2, pauseMs: 250 };
  await using _model = realAgents(room);
  await room.open();
  await room.attach(LARGE);
  const claude = join(room.bin, "claude");
  const panes = (await room.panes()).length;
  const paneClosed = () => until("the agent's pane to close", async () => (await room.panes()).length === panes);

  const answering = (argv: (prompt: string) => string[]) => async (round: number) => {
    let stdout = "";
    const sample = await timed(async () => {
      ({ stdout } = await room.run(argv(`[[say answer ${round}]]`)));
    });
    if (stdout !== `answer ${round}\n`) throw new Error(`${argv("")[0]} printed ${JSON.stringify(stdout)}`);
    await paneClosed();
    return sample;
  };
  const inBarePane = async (round: number) => {
    const stamp = join(room.home, `stopped.${round}`);
    const settings = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: `: >${stamp}` }] }] } });
    const argv = [claude, "--permission-mode", "auto", "--settings", settings, `[[say answer ${round}]]`];
    const began = Date.now();
    const pane = await room.tmux(
      "new-window",
      "-dPF",
      "#{pane_id}",
      "-t",
      `=${room.session}:`,
      "-c",
      room.project,
      ...argv,
    );
    const { mtimeMs } = await until("claude to stop", () => statSync(stamp, { throwIfNoEntry: false }));
    await room.tmux("kill-window", "-t", pane);
    await paneClosed();
    return mtimeMs - began;
  };

  const ours = answering((prompt) => [room.rimz, "agents", "claude", prompt, "-p"]);
  const headless = await interleave(plan, { ours, baseline: answering((prompt) => [claude, "-p", prompt]) });
  const paned = await interleave(plan, { ours, baseline: inBarePane });
  const what = "`agents claude PROMPT -p` in an open room";
  return {
    figures: [
      {
        what,
        unit: "ms",
        ours: median(headless.ours),
        baseline: { name: "`claude -p`", value: median(headless.baseline) },
        target: { times: 1.3 },
      },
      {
        what,
        unit: "ms",
        ours: median(paned.ours),
        baseline: { name: "`claude PROMPT` in a bare pane, to its Stop hook", value: median(paned.baseline) },
      },
    ],
    note:
      `medians of ${plan.rounds} runs a side, from the command's start to its exit, with a model that answers at once. ` +
      "The second baseline is the least that any run in a real pane can take.",
  };
};
