import type { Ask, Question } from "../adapters/events.ts";

/** One side of an exchange. An agent is kept by its id, since its handle depends on who reads, and when. */
export type Party = { origin: "human" } | { origin: "harness" } | { origin: "agent"; id: string };

/** An entry's record. Its text can be long, so that is kept apart, in pieces. */
export interface Entry {
  id: number;
  kind: "prompt" | "reply" | "ask" | "answer" | "flip";
  at: number;
  from: Party;
  to?: Party | undefined;
  lane: string;
  /** RimZ's own deliveries and the replies to them, which only JSON and a search show. */
  quiet?: boolean | undefined;
  /** The prompt that opened its turn. */
  thread?: number | undefined;
  message?: string | undefined;
  deliveredAt?: number | undefined;
  replyTo?: string | undefined;
  error?: string | undefined;
  ask?: { kind: Ask["kind"]; call?: string | undefined; child?: string | undefined } | undefined;
  questions?: Question[] | undefined;
  /** The entry of the ask that this answers. */
  answerTo?: number | undefined;
  answers?: string[] | undefined;
  /** Of a flip, whose text is its note. There is no `from` where it opened the board. */
  stage?: { team: string; from?: string | undefined; to: string; owner?: string | undefined; by: string } | undefined;
}

export const SCOPES = {
  /** Every lane. */
  room: "room",
  /** What no lane shows. */
  subagents: "subagents",
  lane: (lane: string): string => `lane ${lane}`,
  agent: (id: string): string => `agent ${id}`,
};

const PIECE_LENGTH = 2048;
const MAX_WORD_LENGTH = 256;

/** Cuts a text into pieces that are each quick to index and to search, between words where it can. */
export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > PIECE_LENGTH) {
    const from = start + PIECE_LENGTH - MAX_WORD_LENGTH;
    const tail = text.slice(from, start + PIECE_LENGTH);
    const space = Math.max(tail.lastIndexOf(" "), tail.lastIndexOf("\n"));
    const gap = space >= 0 ? space : Math.max(...["。", "，", "、", ","].map((mark) => tail.lastIndexOf(mark)));
    const isHalfCharacter = (tail.charCodeAt(tail.length - 1) & 0xfc00) === 0xd800;
    const end = from + (gap >= 0 ? gap + 1 : tail.length - Number(isHalfCharacter));
    pieces.push(text.slice(start, end));
    start = end;
  }
  return [...pieces, text.slice(start)];
}
