import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { Clock } from "../chaos/clock.ts";
import { send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";

const HOUR_MS = 3_600_000;

describe.skipIf(missing("tmux"))("a clock that is set back an hour", () => {
  let room: TestRoom;
  let clock: Clock;
  beforeAll(async () => {
    room = new TestRoom();
    clock = new Clock(room);
    await room.open();
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test.each([
    ["while the server runs", false],
    ["while the server is away", true],
  ])("%s holds up no turn, reply or message", async (_, isAway) => {
    const agent = await room.launch("scripted");
    const asked = room.cli(["message", agent.handle, "[[ask Which?]]", "--wait"]);
    await room.reaches(agent.id, "waiting");
    const next = await send(room, [agent.handle, "[[say next]]"]);
    const servers = isAway ? room.servers() : [];
    for (const pid of servers) process.kill(pid, "SIGSTOP");
    clock.jump(-HOUR_MS);
    await room.type(agent, "this");
    await room.shows(agent, /Going with/);
    for (const pid of servers) process.kill(pid, "SIGKILL");
    await next.becomes("delivered");
    expect(await asked).toMatchObject({ exitCode: 0, stdout: "Going with: this\n" });
  });
});
