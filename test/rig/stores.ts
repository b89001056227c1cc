import { Database } from "bun:sqlite";
import { join } from "node:path";
import type { TestRoom } from "./room.ts";
import { until } from "./wait.ts";

export async function closeRoom(room: TestRoom): Promise<void> {
  await room.tmux("kill-session", "-t", `=${room.session}`);
  await until("the server to leave", () => room.servers().length === 0);
}

/** Changes a room's database behind its server's back. */
export function alter(room: TestRoom, sql: string): void {
  using db = new Database(join(room.state, "room.db"));
  db.run(`PRAGMA busy_timeout = 5000; ${sql}`);
}
