import { Database } from "bun:sqlite";
import type { CardJson } from "../src/cards/json.ts";
import { roomPaths } from "../src/room/paths.ts";
import { Store } from "../src/store/store.ts";
import { SCOPES } from "../src/transcript/entry.ts";
import { Log } from "../src/transcript/log.ts";
import { SearchIndex } from "../src/transcript/search-index.ts";
import { send } from "../test/rig/messages.ts";
import type { TestRoom } from "../test/rig/room.ts";

/** In every entry; in the three oldest alone. */
export const WORDS = { common: "migration", rare: "zanzibar" };
/** `@early` and its lane have this many entries, the oldest, however long the history. */
export const EARLY = 40;
const SYLLABLES = "ba co de fi gu ha jo ke li mo nu pa re si to vu".split(" ");

/** Forty words from a vocabulary of 65,536, a few of which are far commoner than the rest, as in prose. */
function sentence(at: number): string {
  const words = Array.from({ length: 40 }, (_, place) => {
    const rank = Math.floor(65_536 ** (Bun.hash.crc32(`${at} ${place}`) / 2 ** 32));
    return [...rank.toString(16)].map((digit) => SYLLABLES[Number.parseInt(digit, 16)]).join("");
  });
  return `The ${WORDS.common} ${words.join(" ")}${at < 3 ? ` ${WORDS.rare}` : ""}.`;
}

/** Opens a room with two agents in two lanes, and gives it this many messages and as many transcript entries. */
export async function openWithHistory(room: TestRoom, size: number): Promise<void> {
  await room.open();
  const early = await room.launch("scripted", "--name", "early", "--channel", "old");
  const busy = await room.launch("scripted", "--name", "busy");
  const models = [];
  for (const { name } of [early, busy]) models.push((await send(room, [`@${name}`, "[[say ok]]"])).id);
  for (const { id } of [early, busy]) await room.reaches(id, "success");

  // The server is the database's only writer, so it is kept out, and the next one starts from what was written.
  const [server] = room.servers();
  process.kill(server, "SIGSTOP");
  const store = openStore(roomPaths(room.state).database);
  const log = new Log(store);
  const index = new SearchIndex(store, log);
  store.transaction(() => {
    for (let at = 0; at < size; at++) {
      const text = sentence(at);
      addEntry(log, at < EARLY ? early : busy, at, text);
      copyMessage(store, models[Number(at >= EARLY)], at, text);
    }
  });
  await index.catchUp();
  index.stop();
  store.close();
  process.kill(server, "SIGKILL");
}

function openStore(path: string): Store {
  using db = new Database(path, { readonly: true });
  const applied = db.query("SELECT feature, applied FROM migrations").values() as [string, number][];
  const schemas = applied.map(([feature, count]) => ({ feature, migrations: Array(count).fill("") }));
  return new Store(path, schemas);
}

function addEntry(log: Log, { id, placement }: CardJson, at: number, text: string): void {
  const [user, agent] = [{ origin: "human" } as const, { origin: "agent", id } as const];
  log.add({
    ...{ key: `history ${at}`, at: Date.now(), text, agent: id, lane: placement.channel },
    ...(at % 2
      ? { kind: "reply", from: agent, to: user, thread: log.last }
      : { kind: "prompt", from: user, to: agent }),
    scopes: [SCOPES.room, SCOPES.lane(placement.channel), SCOPES.agent(id)],
  });
}

function copyMessage({ db }: Store, model: string, at: number, text: string): void {
  const id = `msg_${at.toString(16).padStart(20, "0")}`;
  db.query(
    `INSERT INTO messages SELECT NULL, ?1, agent, lane, system, status, json_set(record, '$.id', ?1)
     FROM messages WHERE id = ?2`,
  ).run(id, model);
  db.query("INSERT INTO message_texts VALUES (?, ?)").run(id, text);
}
