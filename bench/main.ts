import { TestRoom } from "../test/rig/room.ts";
import { describeMachine, formatTable } from "./report.ts";
import type { Figure, Row } from "./row.ts";
import { backlog } from "./rows/backlog.ts";
import { busy } from "./rows/busy.ts";
import { history } from "./rows/history.ts";
import { historyStart } from "./rows/history-start.ts";
import { hook } from "./rows/hook.ts";
import { idle } from "./rows/idle.ts";
import { list } from "./rows/list.ts";
import { message } from "./rows/message.ts";
import { question } from "./rows/question.ts";
import { queued } from "./rows/queued.ts";
import { rebirth } from "./rows/rebirth.ts";
import { rooms } from "./rows/rooms.ts";
import { run } from "./rows/run.ts";
import { start } from "./rows/start.ts";
import { teams } from "./rows/teams.ts";
import { thousand } from "./rows/thousand.ts";
import { worktrees } from "./rows/worktrees.ts";

const ROWS: Record<string, Row> = {
  hook,
  question,
  busy,
  backlog,
  list,
  idle,
  thousand,
  message,
  queued,
  run,
  history,
  worktrees,
  teams,
  start,
  rooms,
  rebirth,
  "history-start": historyStart,
};

const words = process.argv.slice(2);
const quick = words.includes("--quick");
const names = words.filter((word) => word !== "--quick");
const unknown = names.find((name) => !Object.hasOwn(ROWS, name));
if (unknown !== undefined) {
  console.error(`error: no row is named ${unknown}\n  name any of: ${Object.keys(ROWS).join(" ")}`);
  process.exit(2);
}

const machine = describeMachine();
const figures: Figure[] = [];
const notes: string[] = [];
let failed = false;
for (const [name, row] of Object.entries(ROWS)) {
  if (names.length > 0 && !names.includes(name)) continue;
  const began = performance.now();
  await using room = new TestRoom();
  // A room's processes are detached, so Ctrl-C does not reach them.
  const interrupt = () => room[Symbol.asyncDispose]().then(() => process.exit(130));
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    const result = await row(room, quick);
    figures.push(...result.figures);
    notes.push(`- \`${name}\`: ${result.note}`);
  } catch (error) {
    console.error(error);
    notes.push(`- \`${name}\`: **could not be measured**.`);
    failed = true;
  }
  process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  console.error(`${name}: ${Math.round((performance.now() - began) / 1000)} s`);
}

console.log([formatTable(figures, quick), notes.join("\n"), machine].join("\n\n"));
process.exit(failed ? 1 : 0);
