import { basename } from "node:path";
import { rimzHome, tilde } from "../../os/paths.ts";
import { sessionNames } from "../../room/listing.ts";
import { knownRooms } from "../../room/record.ts";
import type { Candidate } from "./shells.ts";
import type { Asker } from "./sources.ts";

export async function rooms({ env }: Asker): Promise<Candidate[]> {
  const known = knownRooms(rimzHome(env));
  const names = await sessionNames(known, env);
  return known.map(({ state, record }) => ({
    value: names.get(state) ?? basename(state),
    help: `${tilde(record.root, env)}${names.has(state) ? "" : " (stopped)"}`,
  }));
}
