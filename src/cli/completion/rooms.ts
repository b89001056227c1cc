import { rimzHome, tilde } from "../../os/paths.ts";
import { listRooms } from "../../room/listing.ts";
import { knownRooms } from "../../room/record.ts";
import type { Candidate } from "./shells.ts";
import type { Asker } from "./sources.ts";

export async function rooms({ env }: Asker): Promise<Candidate[]> {
  return (await listRooms(knownRooms(rimzHome(env)), env)).map(({ sessionName, record, running }) => ({
    value: sessionName,
    help: `${tilde(record.root, env)}${running ? "" : " (stopped)"}`,
  }));
}
