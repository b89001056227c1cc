import { join } from "node:path";
import { Terminal } from "../../test/rig/terminal.ts";
import { until } from "../../test/rig/wait.ts";
import { LARGE } from "../agents.ts";
import { CCMANAGER } from "../ccmanager.ts";
import type { Row } from "../row.ts";
import { interleave, median } from "../samples.ts";
import { Stopwatch } from "../stopwatch.ts";

export const start: Row = async (room, quick) => {
  const plan = { rounds: quick ? 3 : 20, warmUp: 2, pauseMs: 100 };
  const firstPaint = (argv: string[], text: string) => async (round: number) => {
    const cwd = join(room.home, `project-${round}`);
    await room.run(["git", "clone", "--quiet", room.project, cwd]);
    // The terminal is ready and the clock running before the program is.
    const terminal = new Terminal(room, ["sh", "-c", 'echo ready; read -r _; exec "$@"', "sh", ...argv], {
      ...LARGE,
      cwd,
    });
    await terminal.shows(/ready/);
    const sample = await new Stopwatch(terminal).time(text, () => terminal.type("\r"));
    await room.run(["tmux", "kill-server"]);
    terminal.process.kill();
    await until("the round's processes to end", () => room.processes().length === 0);
    return sample;
  };
  const { ours, baseline } = await interleave(plan, {
    ours: firstPaint([room.rimz, "start"], "No agents yet"),
    baseline: firstPaint([CCMANAGER], "CCManager"),
  });
  return {
    figures: [
      {
        what: "`start` of a new room, to its first painted sidebar",
        unit: "ms",
        ours: median(ours),
        baseline: { name: "ccmanager's first paint", value: median(baseline) },
        target: { times: 0.5 },
      },
    ],
    note: `medians of ${plan.rounds} starts a side, each in a new repository with no tmux server running.`,
  };
};
