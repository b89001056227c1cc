import type { AgentEvent, Ask } from "../adapters/events.ts";

/** What has become of one ask. It outlives the ask, since the choice is often known only after the dialog has gone. */
export interface Entry extends Pick<Ask, "kind"> {
  at: number;
  call?: string | undefined;
  child?: string | undefined;
  /** The call that has its dialog's keys. Written before the first of them. */
  typist?: string | undefined;
  typedAt?: number | undefined;
  /** The agent that made that call, if it was not the user. */
  by?: string | undefined;
  /** Written before the key that submits it. */
  chosen?: string[] | undefined;
  /** Its dialog was seen to close, which the agent does not report while another takes its place. */
  closed?: boolean | undefined;
  /** When the agent went back to work. */
  workedAt?: number | undefined;
  /** Its `answered` has been told, or is past knowing. */
  told?: boolean | undefined;
}

const MAX_ENTRIES = 24;
const KEYS_MS = 6000;

export function entryOf(
  ledger: readonly Entry[],
  { asked, call, child }: Pick<Entry, "call" | "child"> & { asked: { at: number } },
): Entry | undefined {
  return ledger.find((entry) => entry.at === asked.at && entry.call === call && entry.child === child);
}

/** Whether an answer's keys can still be taking effect. If its ask is open after that, they had none. */
export function isBeingAnswered({ typedAt }: Entry, at: number): boolean {
  return typedAt !== undefined && at < typedAt + KEYS_MS;
}

export function withEntry(ledger: readonly Entry[], { ask, at, call, child }: AgentEvent & { type: "asked" }): Entry[] {
  const others = ledger.filter((entry) => entry.call !== call || entry.child !== child || entry.typist !== undefined);
  return [...others, { kind: ask.kind, at, call, child }].slice(-MAX_ENTRIES);
}

export function withWorked(ledger: readonly Entry[], at: number): Entry[] {
  return ledger.map((entry) => (entry.at < at && !entry.workedAt ? { ...entry, workedAt: at } : entry));
}

export function withTold(ledger: readonly Entry[], matches: (entry: Entry) => boolean): Entry[] {
  return ledger.map((entry) => (!entry.told && matches(entry) ? { ...entry, told: true } : entry));
}
