import { join } from "node:path";
import { realAgents } from "../../test/rig/real-agents.ts";
import { until } from "../../test/rig/wait.ts";
import { LARGE } from "../agents.ts";
import type { Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

export const run: Row = async (room, quick) => {
  const plan = { rounds: quick ? 3 : 20, warmUp: 2, pauseMs: 100 };
  await using _model = realAgents(room);
  await room.open();
  await room.attach(LARGE);
  const panes = (await room.panes()).length;

  const answering = (argv: (prompt: string) => string[]) => async (round: number) => {
    let stdout = "";
    const sample = await timed(async () => {
      ({ stdout } = await room.run(argv(`[[say answer ${round}]]`)));
    });
    if (stdout !== `answer ${round}\n`) throw new Error(`${argv("")[0]} printed ${JSON.stringify(stdout)}`);
    // A run's agent is stopped after its answer is printed, and that must not slow the next sample down.
    await until("the run's pane to close", async () => (await room.panes()).length === panes);
    await Bun.sleep(200);
    return sample;
  };
  const { ours, baseline } = await interleave(plan, {
    ours: answering((prompt) => [room.rimz, "agents", "claude", prompt, "-p"]),
    baseline: answering((prompt) => [join(room.bin, "claude"), "-p", prompt]),
  });
  return {
    figures: [
      {
        what: "`agents claude PROMPT -p` in an open room",
        unit: "ms",
        ours: median(ours),
        baseline: { name: "`claude -p`", value: median(baseline) },
        target: { times: 1.3 },
      },
    ],
    note: `medians of ${plan.rounds} runs a side, from the command's start to its exit, with a model that answers at once.`,
  };
};
