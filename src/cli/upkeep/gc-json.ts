import { basename } from "node:path";
import type { Collected } from "../../upkeep/gc/gc.ts";
import type { Cleared, Failure, Order } from "../../upkeep/gc/scope.ts";
import { removedJson } from "../worktree/receipt.ts";

export function sweepJson(collected: Collected, { all, removal, olderThanMs }: Order) {
  const { worktrees, workspaces, trash, events, database } = collected;
  return {
    scope: all ? "machine" : "room",
    dry_run: removal.dryRun,
    older_than_secs: olderThanMs / 1000,
    reclaimed_bytes: collected.bytes,
    worktrees: {
      removed: worktrees.removed.map((each) => ({
        ...removedJson(each),
        bytes: each.bytes,
        archive_error: each.archiveError,
      })),
      kept: worktrees.kept.map(({ tree, reasons, usage }) => ({
        name: tree.mark.name,
        path: tree.path,
        reasons: [...new Set(reasons.map(({ code }) => code))],
        holders: { agents: usage.agents.map(({ handle }) => handle), panes: usage.panes.length, holds: usage.holds },
      })),
      failed: worktrees.failed,
      skipped: worktrees.skipped,
    },
    trash: { entries_removed: trash.files, bytes_removed: trash.bytes, failed: trash.failed },
    workspaces: {
      skipped: workspaces ? null : "room_scope",
      removed: (workspaces?.removed ?? []).map(({ room: { record, state }, reason, bytes }) => ({
        workspace_id: record.id,
        dir_name: basename(state),
        project_root: record.root,
        bytes,
        reason,
      })),
      missing: (workspaces?.missing ?? []).map(({ room: { record }, since }) => ({
        workspace_id: record.id,
        project_root: record.root,
        since: new Date(since).toISOString(),
      })),
      failed: (workspaces?.failed ?? []).map(roomFailure),
      retained_unreadable: (workspaces?.retained ?? []).map(roomFailure),
      kept: workspaces?.kept ?? 0,
    },
    runtime: filesJson(collected.runtime),
    temps: filesJson(collected.temps),
    agent_files: filesJson(collected.units),
    event_log: { ...filesJson(events), events_archived: events.archived },
    database: database ? { damage: database.damage ?? null } : null,
    store_maintenance: !database ? "skipped_no_store" : removal.dryRun ? "skipped_dry_run" : "done",
  };
}

function filesJson({ files, bytes, failed }: Cleared) {
  return { files_removed: files, bytes_removed: bytes, failed };
}

function roomFailure({ path, error }: Failure) {
  return { dir_name: basename(path), error };
}
