import { afterEach, beforeEach, expect, jest, test } from "bun:test";
import { fromUser } from "../rig/messages.ts";
import { SimulatedServer } from "../rig/simulated-agent.ts";

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test("a message whose receipt a full disk has lost is not typed again", async () => {
  const server = new SimulatedServer();
  await server.step();
  const to = server.fleet.live.get(server.id);
  const { id } = server.queue.add({ to, text: "once", sender: { origin: "human" }, address: "@it", lane: "main" });
  server.isDiskFull = true;
  for (let seconds = 0; seconds < 120; seconds++) {
    jest.advanceTimersByTime(1000);
    await server.step();
    server.agent.endTurn();
  }
  expect(server.agent.submitted).toEqual([fromUser("once")]);
  expect(server.queue.get(id).status).toBe("timed_out");
  server.store.close();
});
