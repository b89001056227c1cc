import { hookArgv } from "../src/adapters/hook-command.ts";
import type { CardJson } from "../src/cards/json.ts";
import type { TestRoom } from "../test/rig/room.ts";

export const HOOK = hookArgv({ kind: "scripted", route: "pane", pidVariable: "REPORTER" });

/** What it takes to speak for a scripted agent from outside, as `TestRoom.report` does, with no pipes to wait for. */
export interface Speaker {
  session: string | null;
  env: Record<string, string>;
}

export function speakerFor(room: TestRoom, agent: CardJson): Speaker {
  const env = { ...room.env, RIMZ_SPOOL: `${room.state}/spool`, REPORTER: String(agent.pid) };
  return { session: agent.session_id, env };
}

/** Padded to about the size of a real agent's report of a tool call. */
export function payload({ session }: Speaker, ...facts: object[]): Buffer {
  return Buffer.from(JSON.stringify({ session, facts, padding: "x".repeat(700) }));
}

export function runHook({ env }: Speaker, stdin: Buffer): Promise<number> {
  return Bun.spawn(HOOK, { env, stdin, stdout: "ignore", stderr: "ignore" }).exited;
}
