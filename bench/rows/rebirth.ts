import { processTable } from "../../src/os/process-table.ts";
import { crash } from "../../test/rig/rebirth.ts";
import { paneOf } from "../../test/rig/room.ts";
import { until } from "../../test/rig/wait.ts";
import { expectCount, fillTabs, LARGE } from "../agents.ts";
import type { Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

export const rebirth: Row = async (room, quick) => {
  const third = quick ? 1 : 10;
  await room.open();
  await fillTabs(room, { tabs: third, each: 4 });
  const agents = await fillTabs(room, { tabs: 2 * third, each: 3 });
  const panes = await room.panes();
  const tabs = Map.groupBy(agents, (agent) => panes.find(({ id }) => id === paneOf(agent))?.tab);
  const program = processTable.argv(agents[0].pid);
  const then = (...words: string[]) => [";", ...words];
  const bare = [...tabs.values()].map((members) => [
    ...["new-window", "cat", "-"],
    ...members.flatMap(({ session_id }) => [
      ...then("split-window", ...program, "--resume", session_id),
      ...then("select-layout", "tiled"),
    ]),
  ]);

  const haveResumed = async (): Promise<void> => {
    const look = async () =>
      (await room.tmux("list-panes", "-a", "-F", "#{C:Resumed}")).match(/^[1-9]/gm)?.length === agents.length;
    await until("every agent to show its conversation", look, { every: 50, timeout: 90_000 });
  };
  const clear = async (): Promise<void> => {
    await crash(room);
    await until("the agents to end", () => room.processes().length === 0, { every: 100, timeout: 30_000 });
  };
  await clear();

  const ours = async () => {
    const sample = await timed(() => room.ok(["start", "--no-attach"]).then(haveResumed));
    const sessions = new Set((await room.agents()).map(({ session_id }) => session_id));
    expectCount("conversations", agents.filter(({ session_id }) => sessions.has(session_id)).length, agents.length);
    await clear();
    return sample;
  };
  const baseline = async () => {
    const sample = await timed(async () => {
      await room.tmux("new-session", "-d", "-x", String(LARGE.cols), "-y", String(LARGE.rows));
      for (const commands of bare) await room.tmux(...commands);
      await haveResumed();
    });
    await clear();
    return sample;
  };
  const rounds = quick ? 1 : 3;
  const samples = await interleave({ rounds, warmUp: 0, pauseMs: 100 }, { ours, baseline });
  return {
    figures: [
      {
        ...{ what: `Rebirth of ${agents.length} agents in ${tabs.size} tabs`, unit: "ms", ours: median(samples.ours) },
        ...{ baseline: { name: "bare tmux, the same panes", value: median(samples.baseline) }, target: { times: 2 } },
      },
    ],
    note: `medians of ${rounds} a side, taken in turn, from no tmux and no server until every scripted agent shows its resumed conversation. Bare tmux gets one command list for each tab, with the same agents and a \`cat\` for the sidebar.`,
  };
};
