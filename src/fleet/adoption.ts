import type { Adapter } from "../adapters/adapter.ts";
import { hooksInstalled } from "../adapters/hook-files.ts";
import type { Env } from "../os/paths.ts";
import { lineage } from "../os/process.ts";
import { type ProcessInfo, processTable } from "../os/process-table.ts";
import type { Room } from "../room/room.ts";
import type { Agent } from "./agent.ts";
import type { Fleet } from "./fleet.ts";
import { inheritedLane } from "./places.ts";

/** Gives agents that were typed by hand their cards, and keeps those that other agents run from getting one. */
export class Adoption {
  constructor(
    private readonly fleet: Fleet,
    private readonly room: Room,
    /** Stands in for an agent's own environment where the system does not show that. */
    private readonly fallbackEnv: Env,
  ) {}

  /** The agent that a process belongs to, by being it or by descending from it. */
  owner(chain: ProcessInfo[]): Agent | undefined {
    return this.fleet.find(({ process }) =>
      chain.some(({ pid, start }) => pid === process?.pid && start === process.start),
    );
  }

  /** The agent that this process is, which is added if it is new. `paneHint` serves for a pane that is not listed yet. */
  identify(adapter: Adapter, pid: number, paneHint?: string): Agent | undefined {
    const chain = lineage(pid);
    const [process] = chain;
    const { server } = this.room.record;
    if (!process || !server) return undefined;
    const owner = this.owner(chain);
    if (owner) return owner.kind === adapter.kind && owner.process?.group === process.group ? owner : undefined;

    const top = chain.find(({ parent }) => parent === server.pid);
    if (!top || process.group !== process.foreground) return undefined;
    const listed = this.room.panes.values().find((pane) => pane.pid === top.pid);
    const pane = listed?.id ?? paneHint;
    if (pane === undefined) return undefined;
    const env = processTable.env(pid) ?? this.fallbackEnv;
    const cwd = processTable.cwd(pid) ?? listed?.cwd ?? this.room.record.root;
    return this.fleet.add({
      kind: adapter.kind,
      cwd,
      mode: adapter.launch.modeIn(processTable.argv(pid)),
      ...inheritedLane(env, cwd, this.fleet.live.values()),
      muxInstance: server.instance,
      pane,
      process: { pid, start: process.start, group: process.group },
      statusDirectory: adapter.statusFile?.directory(env),
      hooked: !adapter.hooks || hooksInstalled(adapter, env),
    });
  }
}
