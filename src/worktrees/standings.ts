import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Fleet } from "../fleet/fleet.ts";
import type { Places } from "../fleet/places.ts";
import { checkoutsOf, type GitDirectories } from "../git/checkout.ts";
import { CheckoutGit } from "../git/git.ts";
import { trunkCandidates } from "../git/refs.ts";
import { type GitStanding, type Reading, readStanding } from "../git/standing.ts";
import { Emitter } from "../os/emitter.ts";
import { ifPresent } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { type Watch, watchPath } from "../os/watch.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";

interface Followed {
  directories: GitDirectories;
  reading?: Reading | undefined;
  watch: Watch;
  /** When it may be read again. */
  restsUntil: number;
}

/** Lets a command that changes several of Git's files finish. */
const GATHER_MS = 150;
/** After each reading a checkout rests this many times as long, so that a busy agent in a large one costs little. */
const REST_FACTOR = 20;
const REST_MS = { least: 1000, most: 15_000 };

const OWN_FILES = ["HEAD", "index", "logs/HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"];
const REFTABLE = "reftable/tables.list";

/** Calls back when one of these files has changed, and not for the locks that come and go beside them. */
function watchFiles(directory: string, names: string[], changed: () => void): Watch {
  const files = names.map((name) => join(directory, name));
  const stamp = (): string =>
    files.map((file) => ifPresent(() => statSync(file, { throwIfNoEntry: false })?.ctimeMs)).join();
  let last = stamp();
  const look = (name: string | undefined): void => {
    const now = name === undefined ? stamp() : last;
    if (now !== last) changed();
    last = now;
  };
  const watches = [...new Set(files.map(dirname))].flatMap((each) => watchPath(each, look) ?? []);
  return { close: () => watches.forEach((watch) => void watch.close()) };
}

/** How the checkouts in view stand to the trunk. Each is read when something may have changed it, one at a time. */
export class Standings {
  /** Fires when a checkout has been read and found changed. `switched` is to another branch than its place has. */
  readonly changed = new Emitter<{ switched: boolean }>();
  private readonly followed = new Map<string, Followed>();
  private readonly stale = new Set<string>();
  private readonly editing = new Set<string>();
  private trunk: { name: string | undefined; common: string; watch: Watch } | undefined;
  private timer: Timer | undefined;
  private isReading = false;

  constructor(
    private readonly parts: { fleet: Fleet; places: Places; room: Room; settings: Settings },
    private readonly environment: () => Env,
  ) {
    const { fleet, places, settings } = parts;
    const running = new Set<string>();
    fleet.observed.on(({ agent, event }) => {
      if (event.type === "tool_started" && event.edits) this.editing.add(agent.id);
      if (event.type === "tool_ended" && this.editing.delete(agent.id)) this.touch(places.of(agent.cwd).checkout);
    });
    // By status, since a turn can end with no report. It covers what the agent's shell commands wrote.
    fleet.changed.on((agents) => {
      for (const { id, cwd, verdict, ended } of agents) {
        if (ended) this.editing.delete(id);
        if (verdict.status === "running" && !ended) running.add(id);
        else if (running.delete(id)) this.touch(places.of(cwd).checkout);
      }
    });
    settings.changed.on(() => {
      if (this.trunk && this.trunk.name !== settings.config["sidebar.trunk"]) this.watchTrunk(this.trunk.common);
    });
  }

  /** Undefined until it has been read, and where there is nothing to compare. */
  of(checkout: string): GitStanding | undefined {
    return this.followed.get(checkout)?.reading?.standing;
  }

  /** Follows exactly these checkouts from now on. */
  follow(checkouts: ReadonlySet<string>): void {
    for (const [checkout, { watch }] of this.followed) {
      if (checkouts.has(checkout)) continue;
      watch.close();
      this.followed.delete(checkout);
      this.stale.delete(checkout);
    }
    const added = [...checkouts].filter((checkout) => !this.followed.has(checkout));
    const known = added.length > 0 ? ifPresent(() => checkoutsOf(this.parts.room.record.root)) : undefined;
    for (const checkout of added) {
      const directories = known?.get(checkout);
      if (!directories) continue;
      const watch = watchFiles(directories.own, [...OWN_FILES, REFTABLE], () => this.touch(checkout));
      this.followed.set(checkout, { directories, watch, restsUntil: 0 });
      if (!this.trunk) this.watchTrunk(directories.common);
      this.touch(checkout);
    }
  }

  private watchTrunk(common: string): void {
    const name = this.parts.settings.config["sidebar.trunk"];
    const touchAll = (): void => {
      for (const checkout of this.followed.keys()) this.touch(checkout);
    };
    this.trunk?.watch.close();
    // A fetch into the trunk's remote branch leaves its mark in FETCH_HEAD.
    const files = [...trunkCandidates(name), "packed-refs", "FETCH_HEAD", REFTABLE];
    this.trunk = { name, common, watch: watchFiles(common, files, touchAll) };
    touchAll();
  }

  private touch(checkout: string | undefined): void {
    if (checkout === undefined || !this.followed.has(checkout) || this.stale.has(checkout)) return;
    this.stale.add(checkout);
    this.schedule(GATHER_MS);
  }

  private schedule(leastMs: number): void {
    if (this.isReading || this.stale.size === 0) return;
    const dueAt = (checkout: string): number => this.followed.get(checkout)?.restsUntil ?? 0;
    const next = [...this.stale].reduce((first, other) => (dueAt(other) < dueAt(first) ? other : first));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.read(next), Math.max(leastMs, dueAt(next) - Date.now()));
  }

  private async read(checkout: string): Promise<void> {
    const followed = this.followed.get(checkout);
    this.stale.delete(checkout);
    if (followed) {
      this.isReading = true;
      const [began, before] = [Date.now(), followed.reading];
      const git = new CheckoutGit(checkout, this.environment(), followed.directories);
      // A checkout that is being removed, or that Git cannot read, has a bare header.
      followed.reading = await readStanding(git, this.trunk?.name, before).catch(() => undefined);
      const rest = Math.min(REST_MS.most, Math.max(REST_MS.least, REST_FACTOR * (Date.now() - began)));
      followed.restsUntil = Date.now() + rest;
      this.isReading = false;
      const { places } = this.parts;
      const switched = followed.reading?.branch !== (before ?? places.of(checkout)).branch;
      if (switched) places.forget();
      if (switched || !Bun.deepEquals(before?.standing, followed.reading?.standing)) this.changed.emit({ switched });
    }
    this.schedule(0);
  }
}
