import { parseDuration } from "../../os/duration.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { formatBytes, plural } from "../../term/format.ts";
import { archivesOlderThan, MAX_LOG_BYTES, parseSize, rotateEvents } from "../../upkeep/events.ts";
import { Removal } from "../../upkeep/removal.ts";
import { defineCommand, valued } from "../command.ts";
import { requireRoom } from "../upkeep/room.ts";

export const command = defineCommand({
  summary: "Archive the room's event log, and delete old archives",
  details:
    "The event log is the record of each agent's changes of status. Agents, transcripts and messages are no part of it. " +
    "`rimz gc` rotates it at 64 MiB, so this is seldom needed.",
  flags: {
    maxBytes: valued("SIZE", "Rotate a log of at least this size (default: 64MiB). 0 rotates any that is not empty"),
    archiveOlderThan: valued("DURATION", "Delete archives older than this (default: 14d)"),
  },
  examples: ["rimz workspace rotate-events --max-bytes 0"],
  async run({ maxBytes, archiveOlderThan = "14d" }, { env, cwd, root, out }) {
    const threshold = maxBytes === undefined ? MAX_LOG_BYTES : parseSize(maxBytes, "--max-bytes");
    const keepMs = parseDuration(archiveOlderThan, "--archive-older-than");
    const removal = new Removal(env);
    const { state } = requireRoom(resolveWorkspace(root ?? cwd, env), removal);
    const old = archivesOlderThan(state, keepMs);
    const { count, bytes, archive } = await rotateEvents(state, threshold, env);
    const pruned = await removal.removeAll(old);
    out.print([
      archive ? "event-log rotated" : "event-log rotation skipped",
      `  events:    ${count} (${formatBytes(bytes)})`,
      archive ? `  archive:   ${archive}` : `  threshold: ${formatBytes(threshold)}`,
      `  pruned:    ${plural(pruned.files, "archive")} (${formatBytes(pruned.bytes)})`,
    ]);
  },
});
