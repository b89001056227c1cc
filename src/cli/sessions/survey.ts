import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../os/errors.ts";
import { type Env, rimzHome, tilde } from "../../os/paths.ts";
import { listRooms } from "../../room/listing.ts";
import { knownRooms, recordPath } from "../../room/record.ts";
import type { Context } from "../context.ts";
import { peekAgents } from "../room/peek.ts";
import type { Event } from "./manager.ts";
import { inManagerOrder, tallyOf } from "./tally.ts";

const PATIENCE_MS = 1000;

export async function surveyRooms(context: Context): Promise<Event> {
  const { env } = context;
  const known = await listRooms(knownRooms(rimzHome(env)), env);
  const placeOf = (root: string) => ({ root, path: tilde(root, env) });
  const rooms = await Promise.all(
    known
      .filter(({ running }) => running)
      .map(async ({ state, record }) => {
        const agents = await peekAgents(state, context, PATIENCE_MS);
        const recordedAt = statSync(recordPath(state), { throwIfNoEntry: false })?.mtimeMs ?? 0;
        return { ...placeOf(record.root), tally: agents && tallyOf(agents), recordedAt };
      }),
  );
  const dormant = known
    .filter(({ running, record }) => !running && isDirectory(record.root))
    .sort((a, b) => b.lastActivity - a.lastActivity)
    .map(({ record }) => placeOf(record.root));
  return { type: "surveyed", rooms: inManagerOrder(rooms, Date.now()), dormant };
}

export function listChildren(root: string, env: Env): Event {
  const path = tilde(root, env);
  try {
    const children = readdirSync(root, { withFileTypes: true })
      .filter((entry) => !entry.name.startsWith("."))
      .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && isDirectory(join(root, entry.name))))
      .map(({ name }) => join(root, name))
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    return { type: "listed", listing: { root, path, children }, notice: undefined };
  } catch (error) {
    if (!errorCode(error)) throw error;
    const notice = `${path} cannot be read (${errorCode(error)})`;
    return { type: "listed", listing: { root, path, children: [] }, notice };
  }
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
