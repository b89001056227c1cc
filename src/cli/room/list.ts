import { deathJson, describeDeath, lastDeath } from "../../launch/rebirth/death.ts";
import { rimzHome, tilde } from "../../os/paths.ts";
import { type ListedRoom, listRooms } from "../../room/listing.ts";
import { knownRooms } from "../../room/record.ts";
import { formatAge, plural } from "../../term/format.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json, toggle } from "../command.ts";

const RECENT_MS = 86_400_000;

export const command = defineCommand({
  summary: "List the rooms on this machine",
  aliases: ["ls"],
  flags: { all: toggle("Include rooms that have been stopped for over a day", { short: "a" }), json },
  async run({ all }, { env, out }) {
    const known = await listRooms(knownRooms(rimzHome(env)), env);
    const rooms = known
      .filter((room) => all || room.running || Date.now() - room.lastActivity < RECENT_MS)
      .sort((a, b) => Number(b.running) - Number(a.running) || b.lastActivity - a.lastActivity);
    if (out.isJson) return out.json(rooms.map(roomJson));
    if (known.length === 0) return out.note("No rooms yet. Run `rimz` in a project to open one.");
    if (rooms.length === 0)
      return out.note(`Nothing is running. \`rimz list --all\` shows ${plural(known.length, "dormant room")}.`);
    const rows = rooms.map((room) => [
      span(`${room.sessionName}${room.current ? " (here)" : ""}`, { bold: room.running }),
      span(tilde(room.record.root, env)),
      span(runningOn(room) ?? "-"),
      span(lastActive(room)),
    ]);
    out.print(table([["ROOM", "PROJECT", "MUX", "LAST ACTIVE"].map((title) => span(title, { dim: true })), ...rows]));
  },
});

function lastActive(room: ListedRoom): string {
  const death = room.running ? undefined : lastDeath(room);
  const isLastEnd = death && death.at >= (room.record.ending?.at ?? 0);
  const age = `${formatAge(Date.now() - (isLastEnd ? death.at : room.lastActivity))} ago`;
  return isLastEnd ? `${describeDeath(death)} · ${age}` : age;
}

function runningOn({ running, record }: ListedRoom): string | null {
  return (running && record.server?.mux) || null;
}

function roomJson(room: ListedRoom) {
  const { record, sessionName, lastActivity, current } = room;
  const death = lastDeath(room);
  const detail = death && deathJson(death);
  return {
    workspace_id: record.id,
    project_root: record.root,
    session_name: sessionName,
    running_on: runningOn(room),
    last_activity: new Date(lastActivity).toISOString(),
    last_death: death && detail ? `${describeDeath(death)} · ${detail.at.slice(0, 16).replace("T", " ")}` : null,
    current,
    last_death_detail: detail ?? null,
  };
}
