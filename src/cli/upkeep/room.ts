import { UserError } from "../../os/errors.ts";
import { findStateDirectory, type KnownRoom, recordPath } from "../../room/record.ts";
import type { Workspace } from "../../room/workspace.ts";
import { schemas } from "../../server/features.ts";
import type { Removal } from "../../upkeep/removal.ts";
import { refuseNewerRoom } from "../../upkeep/stored-room.ts";

/** A workspace's room, if it has one. Throws where that is not ours to change. */
export function ownRoom(workspace: Workspace, removal: Removal): KnownRoom | undefined {
  const { state, record } = findStateDirectory(removal.home, workspace);
  if (!record) return undefined;
  refuseForeign(state, removal);
  return { state, record };
}

export function requireRoom(workspace: Workspace, removal: Removal): KnownRoom {
  const room = ownRoom(workspace, removal);
  if (room) return room;
  throw new UserError("failed", `${workspace.root} has no room yet`, {
    fix: "open one with `rimz`, or find yours with `rimz list --all`",
  });
}

/** Throws for a room that is reached through a link, or that a newer build wrote. */
export function refuseForeign(state: string, removal: Removal): void {
  const refusal = removal.refusal(recordPath(state));
  if (refusal)
    throw new UserError("failed", `the room was left as it is: ${refusal}`, {
      fix: "to keep RimZ's state elsewhere, set RIMZ_HOME or link the whole home",
    });
  refuseNewerRoom(state, schemas);
}
