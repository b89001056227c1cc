import { expectCount, fillTabs, LARGE, toolCalls } from "../agents.ts";
import { HOOK, payload, speakerFor } from "../hook-call.ts";
import type { Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

export const hook: Row = async (room, quick) => {
  const plan = { rounds: quick ? 50 : 800, warmUp: 20, pauseMs: 6 };
  await room.open();
  await room.attach(LARGE);
  const [agent] = await fillTabs(room, { tabs: 1, each: 1 });
  const speaker = speakerFor(room, agent);
  const call = (argv: string[]) => (round: number) => {
    const stdin = payload(speaker, { type: "tool_started", tool: "Read", call: String(round) });
    return timed(() => Bun.spawnSync(argv, { env: speaker.env, stdin, stdout: "ignore", stderr: "ignore" }));
  };

  const { ours, baseline } = await interleave(plan, {
    ours: call(HOOK),
    baseline: call(["/bin/sh", "-c", "cat >/dev/null"]),
  });
  expectCount("events applied", await toolCalls(room), plan.rounds + plan.warmUp);
  return {
    figures: [
      {
        what: "One hook call",
        unit: "ms",
        ours: median(ours),
        baseline: { name: "`sh -c 'cat >/dev/null'`", value: median(baseline) },
        target: { times: 1.25 },
      },
    ],
    note: `medians of ${plan.rounds} calls a side.`,
  };
};
