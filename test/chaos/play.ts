// One chaos run, in a process of its own so that it can have its own mounts. Its argument is a `Plan`.
import { writeFileSync } from "node:fs";
import { until } from "../rig/wait.ts";
import { BusyRoom } from "./busy-room.ts";
import type { Outcome, Plan } from "./chaos.ts";
import { SmallDisk } from "./disk.ts";
import { FAULTS } from "./faults.ts";
import { judge } from "./oracle.ts";
import { Random } from "./random.ts";

const SETTLE_MS = 90_000;
const STALL_MS = 40_000;
const { seed, seconds, faults, isVerbose, record }: Plan = JSON.parse(process.argv[2]);

async function storm(room: BusyRoom, disk: SmallDisk | undefined): Promise<void> {
  let isOver = false;
  const actors = Object.entries(room.actors).map(async ([name, act]) => {
    const random = new Random(seed, name);
    for (; !isOver; await Bun.sleep(random.between(100, 900))) await act(random);
  });
  const random = new Random(seed, "faults");
  const end = room.elapsed + seconds * 1000;
  try {
    do {
      for (const name of random.shuffled(faults)) {
        await Bun.sleep(random.between(500, 2000));
        const fault = { name, from: room.elapsed, to: Infinity };
        room.faults.push(fault);
        if (isVerbose) console.error(`${(fault.from / 1000).toFixed(1)} s: ${name}`);
        await FAULTS[name]({ room, random, disk });
        fault.to = room.elapsed;
      }
    } while (room.elapsed < end);
    await Bun.sleep(1000);
  } finally {
    isOver = true;
    await Promise.all(actors);
  }
}

/** Until RimZ has nothing left to type, since that could still be a repeat. */
async function settle(room: BusyRoom): Promise<void> {
  const open = async (): Promise<string[]> => {
    const messages = await room.messages();
    return messages.filter(({ status }) => /queued|claimed|sent/.test(status)).map(({ message_id }) => message_id);
  };
  const isBusy = async () => (await room.json(["subagents", "list"])).some((it) => it.run_status === "running");
  await until("the room to come to rest", async () => !(await isBusy()) && (await open()).length === 0, {
    timeout: SETTLE_MS,
    every: 250,
    describe: async () => {
      const shown = (await open()).slice(-3).map((id) => room.ok(["message", "show", id]));
      return [await room.ok(["agents", "list", "--all"]), ...(await Promise.all(shown))].join("\n");
    },
  });
}

async function play(room: BusyRoom, disk: SmallDisk | undefined): Promise<Outcome> {
  const problems: string[] = [];
  await room.populate();
  try {
    await storm(room, disk);
    await settle(room);
    // A message whose receipt was lost holds up the next ones until it is given up.
    for (const fault of room.faults)
      if (fault.name === "full-disk") fault.to = Math.min(fault.to + STALL_MS, room.elapsed);
    // No fault can excuse these.
    await Promise.all(Object.values(room.actors).map((act) => act(new Random(seed, "afterwards"))));
    await settle(room);
    await room.tmux("has-session", "-t", "=own");
    await until("one server", () => room.servers().length === 1);
  } catch (error) {
    problems.push(error.message);
  }
  const messages = await room.messages().catch(() => []);
  const history = room.history(messages);
  const evidence = `${await room.describe()}\n--- messages\n${JSON.stringify(messages, null, 2)}`;
  return { problems: [...judge(history), ...problems], history, evidence };
}

{
  await using room = new BusyRoom();
  using disk = faults.includes("full-disk") ? new SmallDisk(room) : undefined;
  // tmux and the server are out of a signal's reach, and must still be ended.
  const interrupted = new Promise<undefined>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve(undefined));
  });
  const outcome = await Promise.race([play(room, disk), interrupted]);
  if (outcome) writeFileSync(record, JSON.stringify(outcome));
  process.exitCode = outcome ? 0 : 130;
}
process.exit();
