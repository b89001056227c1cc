import { fromUser } from "../../test/rig/messages.ts";
import { RealRoom } from "../../test/rig/real-room.ts";
import { lastMessage, now, ping, REAL_KINDS, reachesModel, rests } from "../messaging.ts";
import type { Figure, Row } from "../row.ts";
import { interleave, median } from "../samples.ts";

const TIMES_BARE = 1.5;

export const message: Row = async (_, quick) => {
  // The pause is long enough for the agent to count as resting, and not as having just ended a turn.
  const plan = { rounds: quick ? 3 : 20, warmUp: 2, pauseMs: 600 };
  await using room = await new RealRoom().open();
  await room.attach();
  const figures: Figure[] = [];
  const parts: string[] = [];
  for (const [kind, name] of Object.entries(REAL_KINDS)) {
    const agent = await room.start(kind, "hello");
    await rests(agent);
    const pings: number[] = [];
    /** Both sides end when the agent's own prompt hook has written its report. */
    const toReceipt = (side: string, submit: (text: string) => Promise<unknown>) => async (round: number) => {
      const text = `${kind} ${side} ${round}.`;
      const began = now();
      await submit(text);
      await reachesModel(room, text);
      await rests(agent);
      const { entries } = await room.json(["transcript", agent.ref, "-n", "4"]);
      const { at, delivered_at = at } = entries.find((entry) => entry.kind === "prompt" && entry.text === text);
      if (side === "ours") await lastMessage(room);
      pings.push(await ping(room));
      return Date.parse(delivered_at) - began;
    };
    const paste = ["paste-buffer", "-prd", "-t", agent.id, ";", "send-keys", "-t", agent.id, "Enter"];
    const { ours, baseline } = await interleave(plan, {
      ours: toReceipt("ours", (text) => room.ok(["message", `@${kind}`, text])),
      baseline: toReceipt("bare", (text) => room.tmux("set-buffer", "--", fromUser(text), ";", ...paste)),
    });
    figures.push({
      what: `\`rimz message\` to the receipt, a resting ${name}`,
      unit: "ms",
      ours: median(ours),
      baseline: {
        name: `${TIMES_BARE} bare pastes and a \`ping\``,
        value: TIMES_BARE * median(baseline) + median(pings),
      },
      target: { times: 1 },
    });
    parts.push(
      `${name}'s bare paste took ${median(baseline).toFixed(1)} ms and the ping ${median(pings).toFixed(1)} ms`,
    );
    await room.ok(["agents", "stop", agent.ref]);
  }
  return { figures, note: `medians of ${plan.rounds} prompts a side. ${parts.join("; ")}.` };
};
