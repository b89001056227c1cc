import { join } from "node:path";

// A mailbox is one flat directory that an agent can write. A call in it is one file, which changes its name:
//   ID.call     the client has posted it, or asks whether the server is still there
//   ID.taken    a server works on it. It stays, so that the next server finds it
//   ID.reply    the answer, which the client removes

const STAGES = ["call", "taken", "reply"] as const;
export type Stage = (typeof STAGES)[number];

/** Room for the largest message, were every character of it escaped. */
export const MAX_CALL_BYTES = 8 << 20;

export function callFiles(mailbox: string, id: string): Record<Stage, string> {
  const path = join(mailbox, id);
  return { call: `${path}.call`, taken: `${path}.taken`, reply: `${path}.reply` };
}

export function parseName(name: string): { id: string; stage: Stage } | undefined {
  const [, id, suffix] = /^([\w-]{1,64})\.(\w+)$/.exec(name) ?? [];
  const stage = STAGES.find((each) => each === suffix);
  return id && stage ? { id, stage } : undefined;
}
