import { basename } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import { inheritedLane, MAIN_LANE } from "../fleet/places.ts";
import { findCheckout, gitDirectories } from "../git/checkout.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import { type Mark, Repository, readMark } from "../worktrees/repository.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";

/** Where a launch's agents work. Without a `lane`, theirs follows from the directory. */
export type Site = Pick<Agent, "cwd" | "lane" | "channel">;

export function directoryFor({ places }: Preparer, request: LaunchRequest, caller: Caller, parent?: Agent): string {
  const here = places.of(caller.cwd).checkout ? caller.cwd : places.root;
  return request.tree?.path ?? request.cwd ?? parent?.cwd ?? here;
}

/** The checkout that holds a directory, which may be another repository's; else the directory itself. */
function checkoutAt({ places }: Preparer, cwd: string): string {
  return places.of(cwd).checkout ?? findCheckout(cwd)?.root ?? cwd;
}

/** Set where the directory is in a worktree that RimZ made. */
export function markAt(cwd: string): Mark | undefined {
  const checkout = findCheckout(cwd);
  return checkout && checkout.root !== checkout.mainRoot ? readMark(gitDirectories(checkout.root).own) : undefined;
}

export function chooseSite(parts: Preparer, request: LaunchRequest, caller: Caller): Site {
  const { fleet, places } = parts;
  const { tree, channel } = request;
  const cwd = directoryFor(parts, request, caller);
  if (tree) return { cwd, lane: tree.lane, channel: false };
  if (channel === undefined && request.cwd === undefined)
    return { cwd, ...inheritedLane(caller.env, cwd, fleet.live.values()) };
  if (channel !== undefined) refuseWorktreeName(parts, channel, caller);
  const lane = channel ?? (cwd === places.root ? MAIN_LANE : basename(cwd));
  return lane === MAIN_LANE || lane === "" ? { cwd } : { cwd, lane, channel: channel !== undefined };
}

/** A team works at the top of its checkout, where its board is, and always has a lane of its own. */
export function teamSite(parts: Preparer, request: LaunchRequest, caller: Caller, team: string): Site {
  const site = chooseSite(parts, request, caller);
  if (request.tree) return site;
  const cwd = checkoutAt(parts, site.cwd);
  if (request.channel !== undefined) return { cwd, lane: request.channel, channel: true };
  const place = parts.places.of(cwd);
  return place.checkout && !place.isMain
    ? { cwd, lane: place.lane, channel: false }
    : { cwd, lane: `${basename(cwd)}/${team}`, channel: true };
}

export function childSite(parts: Preparer, request: LaunchRequest, caller: Caller, parent: Agent): Site {
  const cwd = directoryFor(parts, request, caller, parent);
  const lane = parts.directory.laneOf(parent);
  const followsDirectory = parent.lane === undefined && lane === parts.places.of(cwd).lane;
  return followsDirectory ? { cwd } : { cwd, lane, channel: parent.channel };
}

function refuseWorktreeName({ places, settings }: Preparer, channel: string, { env }: Caller): void {
  if (!findCheckout(places.root) || !new Repository(places.root, env, settings.config).find(channel)) return;
  throw new UserError("failed", `#${channel} is the lane of a worktree`, {
    fix: `launch into it with -w ${channel}, or choose another name`,
  });
}
