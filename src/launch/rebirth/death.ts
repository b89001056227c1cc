import type { Database } from "bun:sqlite";
import { storedAgents } from "../../fleet/doctor.ts";
import { type Checked, note, warning } from "../../os/doctor.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { type Death, unseenEnding } from "../../room/ending.ts";
import type { ListedRoom } from "../../room/listing.ts";
import { roomPaths } from "../../room/paths.ts";
import { readStore } from "../../store/reader.ts";
import { formatAge, plural } from "../../term/format.ts";
import { deathOf, isSession } from "./rules.ts";

/** Needs no server. After a reboot none has seen the end, and those lost are the ones that the store takes for live. */
export function lastDeath({ state, record, running }: ListedRoom): Death | undefined {
  if (running || !record.server || record.ending) return record.death;
  try {
    const lost = readStore(roomPaths(state).database, (db) => storedAgents(db))?.filter(isSession);
    return deathOf(unseenEnding(state, record.server), lost ?? []) ?? record.death;
  } catch {
    // `rimz doctor` says what is wrong with a store.
    return record.death;
  }
}

/** As in `crashed · 3 agents`. */
export function describeDeath({ cause, lost }: Death): string {
  return `${cause === "reboot" ? "rebooted" : "crashed"} · ${plural(lost.length, "agent")}`;
}

export function deathJson({ cause, at, lost }: Death) {
  const agents = lost.map(({ id, kind, name }) => ({ kind, agent_id: id, name }));
  return { cause, at: new Date(at).toISOString(), lost_agents: agents };
}

export function checkLastDeath(db: Database, room: ListedRoom, since: number, env: Env): Checked {
  const death = lastDeath(room);
  if (!death || death.at <= since) return { findings: [] };
  const heirs = db.query(
    "SELECT 1 FROM agents old JOIN agents heir USING (pet_name) WHERE old.id = ? AND heir.rowid > old.rowid",
  );
  const recovered = death.lost.filter(({ id }) => heirs.get(id) !== null).length;
  const parked = db.query("SELECT 1 FROM losses WHERE parked").values().length;
  const { log } = roomPaths(room.state);
  const findings = [
    note(`${describeDeath(death)} · ${formatAge(Date.now() - death.at)} ago`),
    note(`lost: ${death.lost.map(({ name, kind }) => `@${name} (${kind})`).join(", ")}`),
    note(`recovered: ${recovered} of ${death.lost.length}`),
    note(`the server's log is ${tilde(log, env)}`),
  ];
  if (room.running && parked > 0) {
    const fix = "`rimz agents resume` lists their lanes; `rimz start --no-resume` gives them up";
    findings.push(warning(`${plural(parked, "agent")} still parked`, fix));
  }
  return { findings, facts: { ...deathJson(death), recovered, parked, evidence: log } };
}
