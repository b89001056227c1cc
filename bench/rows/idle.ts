import { statSync } from "node:fs";
import { join } from "node:path";
import { fillTabs, LARGE } from "../agents.ts";
import { payload, runHook, speakerFor } from "../hook-call.ts";
import { amount } from "../report.ts";
import type { Row } from "../row.ts";
import { sum } from "../samples.ts";
import { breakdown, census, cpuShares, pss } from "../usage.ts";

export const idle: Row = async (room, quick) => {
  const [tens, settleSeconds, seconds] = quick ? [1, 1, 3] : [10, 15, 60];
  // A build of its own for the server: a hundred scripted agents on the same file would carry most of its PSS.
  const ownBuild = { RIMZ_BUILDS: join(room.directory, "builds") };
  await room.open(ownBuild);
  await room.attach({ ...LARGE, env: ownBuild });
  await fillTabs(room, { tabs: 2 * tens, each: 3 });
  const agents = await fillTabs(room, { tabs: tens, each: 4 });
  // Each rests after a turn, as real ones do.
  for (const speaker of agents.map((agent) => speakerFor(room, agent))) {
    for (const fact of [{ type: "turn_started", prompt: "Fix the rounding in the ledger" }, { type: "turn_ended" }])
      await runHook(speaker, payload(speaker, fact));
  }
  const { ours, tmux } = await census(room);
  const executable = (pid: number | null) => statSync(`/proc/${pid}/exe`).ino;
  if (executable(room.servers()[0]) === executable(agents[0].pid))
    throw new Error("the agents share the server's executable");

  await Bun.sleep(settleSeconds * 1000);
  const shares = await cpuShares(new Map([...ours, ["tmux", [tmux]]]), seconds);
  const tmuxShare = shares.get("tmux") ?? 0;
  shares.delete("tmux");
  const memory = new Map([...ours].map(([role, pids]) => [`${pids.length} × ${role}`, pss(pids)]));
  return {
    figures: [
      {
        what: `${agents.length} resting agents in ${3 * tens} tabs, all our processes: CPU`,
        unit: "% of a core",
        ours: sum([...shares.values()]),
        target: { limit: 0.1 },
      },
      { what: "The same: PSS", unit: "MB", ours: sum([...memory.values()]), target: { limit: 60 } },
    ],
    note: `CPU over ${seconds} s: ${breakdown(shares, "% of a core")}. PSS: ${breakdown(memory, "MB")}. tmux's server, which is not counted, used ${amount(tmuxShare, "% of a core")}.`,
  };
};
