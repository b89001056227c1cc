import { join } from "node:path";
import { REPORTER } from "../../src/adapters/claude/reporting.ts";
import { hookArgv } from "../../src/adapters/hook-command.ts";
import type { CardJson } from "../../src/cards/json.ts";
import type { TestRoom } from "../../test/rig/room.ts";
import { expectCount, fillTabs, LARGE, toolCalls } from "../agents.ts";
import type { Row } from "../row.ts";
import { median, timed } from "../samples.ts";
import { cpuClock } from "../usage.ts";

const EACH = 20;
const LISTINGS = 15;
/** Far enough apart that no two events share a paint. */
const EVENT_GAP_MS = 10;

export const thousand: Row = async (room, quick) => {
  const [tabs, events] = quick ? [1, 20] : [5, 400];
  // A thousand scripted agents would need over 10 GB.
  room.write(join(room.bin, "claude"), "#!/bin/sh\nexec cat\n", 0o755);
  await room.open();
  await room.attach(LARGE);
  const grow = async (more: number) => {
    const agents = await fillTabs(room, { kind: "claude", tabs: more, each: EACH }, () => true);
    return { count: agents.length, listing: await listing(room), event: await eventCost(room, agents, events) };
  };
  const few = await grow(tabs);
  const many = await grow(quick ? 1 : 9 * tabs);
  const [setting, name] = [`${many.count.toLocaleString("en-US")} agents`, `${few.count} agents`];
  return {
    figures: [
      {
        what: `\`agents list --json\`, ${setting}`,
        unit: "ms",
        ours: many.listing,
        baseline: { name, value: few.listing },
      },
      {
        what: `The server's CPU for one event, ${setting}`,
        unit: "ms",
        ours: many.event,
        baseline: { name, value: few.event },
      },
    ],
    note: `the median of ${LISTINGS} listings and the mean of ${events} events at each size.`,
  };
};

async function listing(room: TestRoom): Promise<number> {
  const samples: number[] = [];
  while (samples.length < LISTINGS) samples.push(await timed(() => room.ok(["agents", "list", "--json"])));
  return median(samples);
}

async function eventCost(room: TestRoom, agents: CardJson[], events: number): Promise<number> {
  const before = await toolCalls(room);
  const clock = cpuClock(room.servers());
  const began = clock();
  for (let call = 0; call < events; call++) {
    const { id, pid } = agents[call % agents.length];
    const tool = { tool_name: "Read", tool_input: { file_path: `${before + call}.ts` } };
    await room.run(hookArgv(REPORTER), {
      stdin: JSON.stringify({ hook_event_name: "PreToolUse", session_id: `session-${id}`, ...tool }),
      env: { RIMZ_SPOOL: `${room.state}/spool`, RIMZ_AGENT_ID: id, CLAUDE_PID: String(pid) },
    });
    await Bun.sleep(EVENT_GAP_MS);
  }
  const spent = clock() - began;
  expectCount("events applied", (await toolCalls(room)) - before, events);
  return spent / events;
}
