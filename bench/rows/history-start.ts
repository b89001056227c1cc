import { Database } from "bun:sqlite";
import { roomPaths } from "../../src/room/paths.ts";
import { withoutServer } from "../../src/upkeep/teardown.ts";
import { TestRoom } from "../../test/rig/room.ts";
import { openWithHistory } from "../history.ts";
import type { Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

const PROSE = "printf('%.400c', 'x')";
/** For each table that grows: how many events there are to one of its rows, and row number `n`. */
const GROWTH: [table: string, eventsEach: number, row: string][] = [
  [
    "agents",
    50,
    `'agent_' || n, 'scripted', 100 + n, 'name-' || n, n, (SELECT record FROM agents WHERE ended_at IS NULL)`,
  ],
  ["status_changes", 1, "'agent_' || (n / 50), n, 'running', 'hook', 'a prompt was submitted'"],
  ["turns", 4, `NULL, 'agent_' || (n / 12), n, n, 'completed', NULL, n, ${PROSE}`],
  ["transcript_silent_turns", 100, "'agent_' || n, n, n"],
  [
    "runs",
    100,
    `'run_' || n, 'agent_' || n, 'agent_' || (n / 5), 0, unixepoch() * 1000, json_object('task', ${PROSE})`,
  ],
  ["run_texts", 100, `'run_' || n, ${PROSE}, ${PROSE}`],
  ["sayings", 20, `NULL, 'agent_' || (n / 5), n, 0, ${PROSE}`],
  ["signals", 20, `NULL, n, 'team.stage', 'teams', json_object('note', ${PROSE})`],
  ["cohorts", 200, `'cohort_' || n, 0, n, json_object('rules', ${PROSE})`],
];
const EVENTS_A_MESSAGE = 10;

export const historyStart: Row = async (room, quick) => {
  const events = quick ? 20_000 : 1_000_000;
  const plan = { rounds: quick ? 3 : 20, warmUp: 2, pauseMs: 20 };
  await using empty = new TestRoom();
  await openWithHistory(empty, 0);
  await openWithHistory(room, events / EVENTS_A_MESSAGE);
  await withoutServer(room.state, async () => {
    using db = new Database(roomPaths(room.state).database);
    for (const [table, eventsEach, row] of GROWTH) {
      const numbers = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT ${events / eventsEach})`;
      db.run(`${numbers} INSERT INTO ${table} SELECT ${row} FROM numbers`);
    }
  });

  const start = (where: TestRoom) => async () => {
    await withoutServer(where.state, async () => {});
    return timed(async () => {
      const { length } = await where.agents();
      if (length !== 2) throw new Error(`the server came back with ${length} agents, and not 2`);
    });
  };
  const { ours, baseline } = await interleave(plan, { ours: start(room), baseline: start(empty) });
  const megabytes = Math.round(Bun.file(roomPaths(room.state).database).size / 1e6);
  return {
    figures: [
      {
        what: `Server start to its first answer, ${events.toLocaleString("en-US")} events of history`,
        unit: "ms",
        ours: median(ours),
        baseline: { name: "no history", value: median(baseline) },
        target: { times: 2 },
      },
    ],
    note: `medians of ${plan.rounds} starts a side, each by \`agents list\` in a room with two live agents. The events come with their agents, turns, messages, transcript, runs and teams: ${megabytes} MB in all.`,
  };
};
