import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Entry, Party } from "./entry.ts";

export type EntryJson = ReturnType<typeof entryJson>;

/** The stable form of an entry. What is not set is left out. */
export function entryJson(entry: Entry, text: string, nameOf: (party: Party) => string) {
  const { id, kind, from, to, at, deliveredAt, questions } = entry;
  return {
    id,
    kind,
    from: nameOf(from),
    origin: from.origin,
    to: to && nameOf(to),
    channel: entry.lane,
    at: new Date(at).toISOString(),
    text,
    thread: entry.thread,
    message_id: entry.message,
    delivered_at: deliveredAt === undefined ? undefined : new Date(deliveredAt).toISOString(),
    reply_to: entry.replyTo,
    error: entry.error,
    ask: entry.ask?.kind,
    questions: questions?.map(({ question, multiSelect, options }) => ({
      question,
      multi_select: multiSelect,
      options,
    })),
    answer_to: entry.answerTo,
    answers: entry.answers,
    stage: entry.stage,
  };
}

/** Names parties as this caller would address them. An ended agent keeps its own name until a live one takes it. */
export function namer({ fleet, directory }: { fleet: Fleet; directory: Directory }, caller: Caller) {
  const handleOf = directory.handles(caller);
  const names = new Map<string, string>();
  const nameOf = (agent: Agent): string => {
    const own = agent.ended && (agent.role ?? agent.name);
    const isFree = own && !fleet.find(({ role, name }) => role === own || name === own);
    return isFree ? handleOf(agent).replace(agent.petName, () => own) : handleOf(agent);
  };
  return (party: Party): string => {
    if (party.origin !== "agent") return party.origin === "human" ? "user" : "@rimz";
    return names.getOrInsertComputed(party.id, (id) => {
      const agent = fleet.record(id);
      return agent ? nameOf(agent) : `@${id}`;
    });
  };
}
