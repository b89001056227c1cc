import { afterEach, beforeEach, expect, jest, spyOn, test } from "bun:test";
import * as fc from "fast-check";
import { fromUser } from "../rig/messages.ts";
import { Killed, SimulatedServer } from "../rig/simulated-agent.ts";

beforeEach(() => {
  jest.useFakeTimers();
  spyOn(Bun, "sleep").mockImplementation(async (ms) => void jest.advanceTimersByTime(Math.ceil(Number(ms))));
});
afterEach(() => {
  jest.restoreAllMocks();
  jest.useRealTimers();
});

const action = fc.oneof(
  { weight: 4, arbitrary: fc.record({ send: fc.constantFrom("park", "park", "steer"), twin: fc.boolean() }) },
  { weight: 6, arbitrary: fc.record({ pass: fc.constantFrom(1, 10, 300, 700, 2500, 40_000) }) },
  {
    weight: 3,
    arbitrary: fc.record({
      user: fc.constantFrom("draft", "dialog", "answer", "copy mode", "cancel", "submit", "swallow"),
    }),
  },
  { weight: 3, arbitrary: fc.record({ end: fc.constant(true) }) },
  { weight: 3, arbitrary: fc.record({ midway: fc.constantFrom("kill", "kill", "dialog", "end"), at: fc.nat(9) }) },
  { weight: 1, arbitrary: fc.record({ lag: fc.constantFrom(0, 5000) }) },
);

async function play(actions) {
  const server = new SimulatedServer();
  const { agent } = server;
  const sent: { id: string; text: string; mode: string }[] = [];
  const statusOf = ({ id }) => server.queue.get(id).status;
  const timesSubmitted = (text: string) => agent.submitted.join("\n\n").split(fromUser(text)).length - 1;
  let kills = 0;
  const midway = {
    kill: () => {
      // A message is given up on, and said to be, after five attempts.
      if (++kills < 5) throw new Killed();
    },
    dialog: () => agent.openDialog(),
    end: () => agent.endTurn(),
  };
  const drafts: string[] = [];
  const user = {
    draft() {
      const mayBeDrawing = sent.some(({ id }) => server.queue.get(id).status === "claimed");
      if (agent.box !== "" || agent.showsDialog || mayBeDrawing) return;
      agent.box = `draft ${drafts.length}.`;
      drafts.push(agent.box);
    },
    submit() {
      if (agent.showsDialog || !drafts.includes(agent.box)) return;
      // A kill just after a draft was put back can bring it back once more.
      if (kills > 0 && agent.submitted.includes(agent.box)) agent.box = "";
      else agent.press("enter");
    },
    swallow: () => Object.assign(agent, { swallowsPaste: true }),
    dialog: midway.dialog,
    answer: () => agent.closeDialog(),
    "copy mode": () => Object.assign(agent, { inCopyMode: !agent.inCopyMode }),
    cancel() {
      const queued = sent.findLast((message) => statusOf(message) === "queued");
      if (queued) server.queue.move(queued.id, "canceled");
    },
  };
  const step = async (ms: number) => {
    jest.advanceTimersByTime(ms);
    await server.step();
    for (const [text, twins] of Map.groupBy(sent, ({ text }) => text)) {
      const delivered = twins.filter((message) => statusOf(message) === "delivered");
      expect(delivered.length).toBeLessThanOrEqual(timesSubmitted(text));
    }
  };

  for (const next of actions) {
    if (next.send) {
      const text = next.twin ? "the same words." : `message ${sent.length}.`;
      const [to, sender] = [server.fleet.live.get(server.id), { origin: "human" } as const];
      const { id } = server.queue.add({ to, text, sender, address: "@it", lane: "main", mode: next.send });
      sent.push({ id, text, mode: next.send });
    }
    if (next.user) user[next.user]();
    if (next.end) agent.endTurn();
    if (next.midway) server.interruptions[next.at] = midway[next.midway];
    if (next.lag !== undefined) agent.receiptLagMs = next.lag;
    await step(next.pass ?? 1);
  }

  agent.inCopyMode = false;
  for (let calm = 0, tries = 0; calm < 3 && tries < 500; tries++) {
    agent.closeDialog();
    agent.endTurn();
    await step(3000);
    // The user gets round to sending each draft.
    if (tries % 4 === 3) user.submit();
    calm = server.queue.openFor(server.id).length === 0 && agent.box === "" && !agent.showsDialog ? calm + 1 : 0;
  }
  agent.closeDialog();

  const kept = sent.filter((message) => statusOf(message) !== "canceled");
  expect(agent.approvals).toBe(0);
  expect(kept.map(statusOf)).toEqual(kept.map(() => "delivered"));
  const arrived = agent.submitted.flatMap((prompt) => prompt.split("\n\n"));
  expect(arrived.toSorted()).toEqual([...drafts, ...kept.map(({ text }) => fromUser(text))].toSorted());
  for (const messages of Map.groupBy(kept, ({ mode }) => mode).values()) {
    const texts = messages.map(({ text }) => fromUser(text)).filter((text) => !text.includes("same words"));
    expect(arrived.filter((text) => texts.includes(text))).toEqual(texts);
  }
  server.store.close();
}

test("through turns, dialogs, drafts, cancels and kills, each message is submitted once, alone and in order", async () => {
  const actions = fc.array(action, { maxLength: 50, size: "max" });
  await fc.assert(fc.asyncProperty(actions, play), { seed: 11, numRuns: Number(process.env.RIMZ_TEST_RUNS ?? 600) });
});
