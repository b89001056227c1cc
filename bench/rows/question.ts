import { ControlClient } from "../../src/mux/tmux/control.ts";
import { paneOf } from "../../test/rig/room.ts";
import { Sandbox } from "../../test/rig/sandbox.ts";
import { until } from "../../test/rig/wait.ts";
import { fillTabs, LARGE } from "../agents.ts";
import { openCcmanager } from "../ccmanager.ts";
import type { Row } from "../row.ts";
import { interleave, median } from "../samples.ts";
import { Stopwatch } from "../stopwatch.ts";

export const question: Row = async (room, quick) => {
  const [tabs, each] = quick ? [1, 4] : [4, 6];
  const plan = { rounds: quick ? 4 : 24, warmUp: 2, pauseMs: 100 };
  await using peer = new Sandbox();
  const ccmanager = await openCcmanager(peer, tabs * each);
  await room.open();
  const terminal = await room.attach(LARGE);
  // Their tabs stay hidden, so only the sidebar can show a question.
  const agents = await fillTabs(room, { tabs, each });
  const socket = await room.tmux("display-message", "-p", "#{socket_path}");
  const tmux = Bun.which("tmux") as string;
  const keyboard = new ControlClient([tmux, "-S", socket, "-C", "new-session", "cat"], () => {});
  const [ourWatch, peerWatch] = [new Stopwatch(terminal), new Stopwatch(ccmanager.terminal)];

  const { ours, baseline } = await interleave(plan, {
    async ours(round) {
      const agent = agents[round % agents.length];
      const press = (...keys: string[]) => keyboard.send("send-keys", "-t", paneOf(agent), ...keys);
      const text = `Proceed${round}?`;
      await press("-l", `Task [[ask ${text}]]`);
      await room.shows(agent, new RegExp(`${round}\\?]]`));
      const sample = await ourWatch.time(text, () => press("Enter"));
      await press("y", "Enter");
      await until("the question to go", () => !terminal.screen().includes(text));
      return sample;
    },
    async baseline(round) {
      const index = round % agents.length;
      const sample = await peerWatch.time("Waiting]", () => ccmanager.tell(index, "ask"));
      await ccmanager.terminal.shows(/Waiting]/);
      ccmanager.tell(index, "work");
      await ccmanager.allBusy();
      return sample;
    },
  });
  keyboard.close();
  return {
    figures: [
      {
        what: `Trigger to question on screen, ${agents.length} agents`,
        unit: "ms",
        ours: median(ours),
        baseline: { name: "ccmanager", value: median(baseline) },
        target: { times: 0.1 },
      },
    ],
    note: `medians of ${plan.rounds} questions a side.`,
  };
};
