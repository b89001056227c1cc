import type { Database } from "bun:sqlite";
import type { Config } from "../config/keys.ts";
import { storedAgents } from "../fleet/doctor.ts";
import { Places } from "../fleet/places.ts";
import { type Checked, type Finding, note, ok, warning } from "../os/doctor.ts";
import { formatAge, plural } from "../term/format.ts";
import { type Card, makeCard, reasonOf } from "./card.ts";

/** With `audit`, every agent that the room has ever had gets a row. */
export function checkAgents(db: Database, root: string, config: Config, audit: boolean): Checked {
  const places = new Places(root);
  const cards = storedAgents(db, { withEnded: audit }).map((agent) =>
    makeCard(agent, places.of(agent.cwd), config, Date.now()),
  );
  const live = cards.filter(({ agent }) => !agent.ended);
  const counts = [...Map.groupBy(live, ({ status }) => status)].map(
    ([status, { length }]) => [status, length] as const,
  );
  const summary = counts.map(([status, count]) => `${count} ${status}`).join(", ");
  const shown = cards.filter((card) => audit || troubleOf(card));
  return {
    findings: [
      ok(live.length > 0 ? `${plural(live.length, "live agent")}: ${summary}` : "no live agents"),
      ...shown.map((card) => troubleOf(card) ?? note(auditLine(card))),
    ],
    facts: {
      live: Object.fromEntries(counts),
      rows: shown.map((card) => ({
        id: card.agent.id,
        handle: handleOf(card),
        kind: card.agent.kind,
        session_id: card.agent.session ?? null,
        status: card.agent.ended ? "ended" : card.status,
        reason: card.agent.ended?.cause ?? reasonOf(card) ?? null,
      })),
    },
  };
}

function handleOf({ agent }: Card): string {
  return `@${agent.petName}`;
}

function troubleOf(card: Card): Finding | undefined {
  const { agent, status, tip } = card;
  if (agent.ended) return undefined;
  const who = `${handleOf(card)} (${agent.name ?? agent.kind})`;
  if (status === "failed" || status === "paused")
    return warning(
      `${who} is ${status}: ${reasonOf(card) ?? "no reason is known"}`,
      `rimz agents show ${handleOf(card)}`,
    );
  return tip === undefined ? undefined : warning(`${who} has sent no report`, tip);
}

function auditLine(card: Card): string {
  const { kind, session = "no session", ended } = card.agent;
  const state = ended ? `ended ${formatAge(Date.now() - ended.at)} ago: ${ended.cause}` : card.status;
  return `${handleOf(card)} (${kind}, ${session}) ${state}`;
}
