import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { listDirectory, makeDirectory, removeFile } from "../os/files.ts";
import { pidExists } from "../os/process.ts";

/**
 * Lists a room's spool for hooks that cannot know their room, or with no `muxPid` takes it off the list.
 * The link is named after the multiplexer's pid, so that hooks pass over a room that died without saying so.
 */
export function listSpool(home: string, room: { name: string; spool: string; muxPid: number | undefined }): void {
  const directory = join(home, "open");
  const wanted = room.muxPid === undefined ? undefined : `${room.muxPid}.${room.name}`;
  const links = listDirectory(directory);
  for (const link of links) {
    const stale = link.endsWith(`.${room.name}`) || !pidExists(Number.parseInt(link, 10));
    if (link !== wanted && stale) removeFile(join(directory, link));
  }
  if (wanted === undefined || links.includes(wanted)) return;
  makeDirectory(directory);
  symlinkSync(room.spool, join(directory, wanted));
}
