// usage: load.ts SPEAKERS.json RATE    Sends events through the real hook until its input closes, then prints a tally.
// A process of its own, so that starting hooks does not hold up the loop that reads the terminal.
import { payload, runHook, type Speaker } from "./hook-call.ts";

const TOOLS = ["Read", "Edit", "Grep", "Bash"];
const ASKS_EVERY = 4;

/** One agent's events: turns of four tool calls, with a permission request in every fourth turn. */
function* life(first: number): Generator<{ type: string; [field: string]: unknown }[], never> {
  for (let turn = first; ; turn++) {
    yield [{ type: "turn_started", prompt: `Fix the rounding in ledger ${turn}` }];
    for (const tool of TOOLS) {
      const call = `${turn}-${tool}`;
      const context = { input: 200, output: 400, cacheRead: Math.round(Math.random() * 150_000), cacheWrite: 0 };
      yield [{ type: "tool_started", tool, call, edits: tool === "Edit" }];
      if (tool === "Bash" && turn % ASKS_EVERY === 0)
        yield [{ type: "asked", call, ask: { kind: "permission", text: "Bash: npm test" } }];
      yield [
        { type: "tool_ended", call },
        { type: "described", details: { context, costUsd: turn / 20 } },
      ];
    }
    yield [{ type: "turn_ended" }];
  }
}

const speakers: Speaker[] = await Bun.file(process.argv[2]).json();
const rate = Number(process.argv[3]);
const lives = speakers.map((_, index) => life(index));
// So that the mix is the same from the first second on.
for (const events of lives) for (let skipped = Math.random() * 10; skipped >= 1; skipped--) events.next();

let open = true;
Bun.stdin.text().then(() => {
  open = false;
});
const tally = { events: 0, toolCalls: 0 };
const began = performance.now();
const running = new Set<Promise<unknown>>();
// Poisson arrivals, on a schedule that does not slow down when the machine does.
for (let due = began; open; due -= (Math.log(1 - Math.random()) * 1000) / rate) {
  await Bun.sleep(Math.max(0, due - performance.now()));
  const index = Math.floor(Math.random() * speakers.length);
  const facts = lives[index].next().value;
  const hook: Promise<unknown> = runHook(speakers[index], payload(speakers[index], ...facts)).then(() =>
    running.delete(hook),
  );
  running.add(hook);
  tally.events++;
  if (facts[0].type === "tool_started") tally.toolCalls++;
}
const seconds = (performance.now() - began) / 1000;
await Promise.all(running);
console.log(JSON.stringify({ ...tally, seconds }));
