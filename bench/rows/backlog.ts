import { shellLine } from "../../src/os/shell.ts";
import { expectCount, fillTabs, LARGE, toolCalls } from "../agents.ts";
import { HOOK, payload, speakerFor } from "../hook-call.ts";
import type { Row } from "../row.ts";
import { timed } from "../samples.ts";

const CALLS_EACH = 10;

export const backlog: Row = async (room, quick) => {
  const events = quick ? 500 : 10_000;
  await room.open();
  await room.attach(LARGE);
  const speakers = (await fillTabs(room, { tabs: 1, each: 10 })).map((agent) => speakerFor(room, agent));
  const lap = Array.from({ length: speakers.length * CALLS_EACH }, (_, call) => {
    const speaker = speakers[call % speakers.length];
    const report = payload(speaker, { type: "tool_started", tool: "Read", call: String(call) });
    return `REPORTER=${speaker.env.REPORTER} ${shellLine(HOOK)} <${room.write(`payloads/${call}`, report)}`;
  });
  // A shell loop over ready payloads is the fastest writer, and so the hardest baseline.
  const writer = room.write("writer.sh", `for _ in $(seq ${events / lap.length}); do\n${lap.join("\n")}\ndone\n`);

  const [server] = room.servers();
  process.kill(server, "SIGSTOP");
  const writing = await timed(() => room.run(["/bin/sh", writer], { env: speakers[0].env }));
  const applying = await timed(async () => {
    process.kill(server, "SIGCONT");
    expectCount("events applied", await toolCalls(room), events);
  });
  return {
    figures: [
      {
        what: `Applying a backlog of ${events.toLocaleString("en-US")} events`,
        unit: "ms",
        ours: applying,
        baseline: { name: "writing it", value: writing },
        target: { times: 0.05 },
      },
    ],
    note: "one pass; every event was counted on its card.",
  };
};
