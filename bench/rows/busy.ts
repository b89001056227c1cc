import { dirname, join } from "node:path";
import { paneOf } from "../../test/rig/room.ts";
import { expectCount, fillTabs, LARGE, toolCalls } from "../agents.ts";
import { payload, runHook, speakerFor } from "../hook-call.ts";
import type { Figure, Row } from "../row.ts";
import { interleave, percentile, sum } from "../samples.ts";
import { Stopwatch } from "../stopwatch.ts";
import { breakdown, census, cpuShares } from "../usage.ts";

const RATE = 200;
const WARM_UP_MS = 3000;

export const busy: Row = async (room, quick) => {
  const [tabs, cpuSeconds] = quick ? [3, 2] : [30, 20];
  const plan = { rounds: quick ? 50 : 1000, warmUp: 10, pauseMs: 10 };
  await room.open();
  const terminal = await room.attach(LARGE);
  const agents = await fillTabs(room, { tabs, each: 10 });
  // The first of its tab, so that its question is drawn at the top of the sidebar.
  const [probed, ...others] = agents;
  await room.tmux("select-window", "-t", paneOf(probed));
  const speaker = speakerFor(room, probed);
  const tty = await room.tmux("display-message", "-p", "-t", paneOf(probed), "#{pane_tty}");
  // The same command line finds another script under this home.
  const directHome = dirname(dirname(room.write("direct/bin/hook", `cat >${tty}\nexit 0\n`)));
  const direct = { ...speaker, env: { ...speaker.env, RIMZ_HOME: directHome } };
  const { ours: processes, tmux } = await census(room);

  const speakers = room.write("speakers.json", JSON.stringify(others.map((agent) => speakerFor(room, agent))));
  const load = Bun.spawn([process.execPath, join(import.meta.dir, "../load.ts"), speakers, String(RATE)], {
    env: room.env,
    stdin: "pipe",
  });
  await Bun.sleep(WARM_UP_MS);
  // Before the probes, which add events of their own.
  const shares = await cpuShares(new Map([...processes, ["tmux", [tmux]]]), cpuSeconds);
  const stopwatch = new Stopwatch(terminal);
  const { ours, baseline } = await interleave(plan, {
    async ours(round) {
      const [text, call] = [`Ours${round}?`, String(round)];
      const asked = payload(speaker, { type: "asked", call, ask: { kind: "question", text } });
      const sample = await stopwatch.time(text, () => runHook(speaker, asked));
      await runHook(speaker, payload(speaker, { type: "tool_ended", call }));
      return sample;
    },
    baseline(round) {
      const text = `Direct${round}?`;
      return stopwatch.time(text, () => runHook(direct, Buffer.from(`\r${text}`)));
    },
  });
  await load.stdin.end();
  const sent = await load.stdout.json();
  expectCount("tool calls applied", await toolCalls(room), sent.toolCalls);
  const rate = sent.events / sent.seconds;
  if (!quick && rate < RATE * 0.97) throw new Error(`the load reached only ${rate.toFixed(0)} events a second`);

  const setting = `${agents.length} agents in ${tabs} tabs at ${RATE} events a second`;
  const latency = (what: string, percent: number): Figure => ({
    what,
    unit: "ms",
    ours: percentile(ours, percent),
    baseline: { name: "a hook that writes to the tty", value: percentile(baseline, percent) },
    target: { times: 3 },
  });
  return {
    figures: [
      latency(`Hook start to text in the pane, ${setting}: median`, 50),
      latency("The same: p99", 99),
      { what: "The same: CPU, with tmux", unit: "% of a core", ours: sum([...shares.values()]), target: { limit: 50 } },
    ],
    note: `${plan.rounds} probes a side, on top of ${rate.toFixed(0)} events a second. CPU over ${cpuSeconds} s: ${breakdown(shares, "% of a core")}.`,
  };
};
