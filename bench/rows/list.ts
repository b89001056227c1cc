import { join } from "node:path";
import { realAgents } from "../../test/rig/real-agents.ts";
import { until } from "../../test/rig/wait.ts";
import { expectCount, fillTabs, LARGE } from "../agents.ts";
import type { Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

export const list: Row = async (room, quick) => {
  const [tabs, each] = quick ? [1, 2] : [5, 4];
  const plan = { rounds: quick ? 5 : 50, warmUp: 5, pauseMs: 20 };
  await using _model = realAgents(room);
  await room.open();
  await room.attach(LARGE);
  const pids = (await fillTabs(room, { kind: "claude", tabs, each })).map((agent) => agent.pid);

  const claude = [join(room.bin, "claude"), "agents", "--json"];
  const ourAgents = (listed: { pid: number }[]) => listed.filter(({ pid }) => pids.includes(pid)).length;
  const seesAll = async () => ourAgents(JSON.parse((await room.run(claude)).stdout)) === pids.length;
  await until("claude to list every agent", seesAll, { timeout: 60_000, every: 500 });

  const listing = (argv: string[]) => async () => {
    let stdout = "";
    const sample = await timed(async () => {
      ({ stdout } = await room.run(argv));
    });
    const listed = JSON.parse(stdout);
    expectCount(`agents listed by ${argv[0]}`, ourAgents(listed.agents ?? listed), pids.length);
    return sample;
  };
  const { ours, baseline } = await interleave(plan, {
    ours: listing([room.rimz, "agents", "list", "--json"]),
    baseline: listing(claude),
  });
  return {
    figures: [
      {
        what: `\`agents list --json\`, ${pids.length} real Claude agents`,
        unit: "ms",
        ours: median(ours),
        baseline: { name: "`claude agents --json`", value: median(baseline) },
        target: { times: 0.3 },
      },
    ],
    note: `medians of ${plan.rounds} calls a side, each of which listed the same ${pids.length} pids.`,
  };
};
