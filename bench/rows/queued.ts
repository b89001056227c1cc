import { send } from "../../test/rig/messages.ts";
import { RealRoom } from "../../test/rig/real-room.ts";
import { lastMessage, ping, REAL_KINDS, reachesModel, rests } from "../messaging.ts";
import type { Figure, Row } from "../row.ts";
import { median } from "../samples.ts";

export const queued: Row = async (_, quick) => {
  const rounds = quick ? 3 : 20;
  await using room = await new RealRoom().open();
  await room.attach();
  const figures: Figure[] = [];
  for (const [kind, name] of Object.entries(REAL_KINDS)) {
    const agent = await room.start(kind, "hello");
    await rests(agent);
    const samples = { pasted: [] as number[], entered: [] as number[], ping: [] as number[] };
    for (let round = 0; round < rounds; round++) {
      const mark = `${kind}-${round}`;
      await agent.prompt(`[[sh ./hold ${mark}]] [[say done]]`);
      await room.holding(mark);
      const { receipt } = await send(room, [`@${kind}`, `after ${mark}.`]);
      if (!receipt.startsWith("queued")) throw new Error(`the message did not wait: ${receipt}`);
      room.release(mark);
      await reachesModel(room, `after ${mark}.`);
      await rests(agent);

      const { timeline } = await lastMessage(room);
      const timeOf = (step: string) => Date.parse(timeline.find(({ method }) => method === step).at);
      const { entries } = await room.json(["transcript", agent.ref, "-n", "4"]);
      const turnEnded = Date.parse(entries.findLast(({ text }) => text === "done").at);
      samples.pasted.push(timeOf("claimed") - turnEnded);
      samples.entered.push(timeOf("sent") - timeOf("claimed"));
      samples.ping.push(await ping(room));
    }
    const baseline = { name: "`rimz ping`", value: median(samples.ping) };
    figures.push(
      {
        what: `Composer seen ready to a queued message's Enter, ${name}`,
        ...{ unit: "ms", ours: median(samples.entered), baseline, target: { times: 2 } },
      },
      {
        what: `The turn's end to its composer seen ready, ${name}`,
        unit: "ms",
        ours: median(samples.pasted),
        baseline,
      },
    );
    await room.ok(["agents", "stop", agent.ref]);
  }
  return { figures, note: `medians of ${rounds} messages, each parked behind a turn and timed by its own timeline.` };
};
