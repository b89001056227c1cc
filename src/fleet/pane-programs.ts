import type { Adapter } from "../adapters/adapter.ts";
import type { Pane } from "../mux/multiplexer.ts";
import { processTree } from "../os/process.ts";
import { processTable } from "../os/process-table.ts";
import { isShell, lookThrough, recognise } from "./programs.ts";

/** What runs in the foreground of a pane. */
export interface PaneProgram {
  program: string;
  /** Absent for a shell at its prompt. */
  commandLine: string | undefined;
  /** The lane that it was launched into, where the system tells. */
  lane?: string | undefined;
}

export interface Sighting {
  adapter: Adapter;
  pid: number;
}

interface Known extends PaneProgram {
  signature: string;
  foreground: number | undefined;
  /** Set while it is too early to trust this reading: when one can be. */
  steadyAt: number | undefined;
}

/** Enough to find an agent beneath a few wrappers, and to stay quick beneath a parallel build. */
const MAX_PROCESSES = 16;
/** A launch file or a wrapper gives way to its program with no change of foreground group. */
const STARTUP_MS = 2000;

/** Knows each pane's program, and looks at the processes of a pane only when something about it has changed. */
export class PanePrograms {
  private known = new Map<string, Known>();

  of(pane: string): PaneProgram | undefined {
    return this.known.get(pane);
  }

  /** The multiplexer has no event for a program that starts or ends in a shell. */
  hasMovedOn(pane: Pane): boolean {
    const known = this.known.get(pane.id);
    return known?.steadyAt !== undefined || processTable.info(pane.pid)?.foreground !== known?.foreground;
  }

  /** Gives the agents that run in the panes that changed. `settled` panes are known to hold theirs. */
  update(panes: Pane[], settled: (pane: Pane) => boolean): Sighting[] {
    const sightings: Sighting[] = [];
    const now = Date.now();
    const entries = panes.map((pane): [string, Known] => {
      const before = this.known.get(pane.id);
      const signature = `${pane.pid} ${pane.command} ${settled(pane) || pane.title}`;
      if (before?.signature === signature && (settled(pane) || !this.hasMovedOn(pane))) return [pane.id, before];
      const tree = processTree(pane.pid, () => true, MAX_PROCESSES);
      // Each on its own terminal, since some wrappers give the shell a new one.
      const front = tree
        .filter(({ group, foreground }) => group === foreground)
        .map(({ pid }) => ({ pid, argv: processTable.argv(pid) }));
      for (const { pid, argv } of front) {
        const adapter = recognise(argv);
        if (adapter) sightings.push({ adapter, pid });
      }
      const commands = front.map(({ argv }) => lookThrough(argv));
      // A launch file is named by an id, so what it runs is shown instead.
      const words = commands.find((command) => command[0] && !command[0].startsWith("launch-")) ?? [pane.command];
      const commandLine = isShell(words) || pane.dead ? undefined : words.join(" ");
      const lane = settled(pane) ? undefined : processTable.env(front.at(-1)?.pid ?? pane.pid)?.RIMZ_CHANNEL;
      const foreground = tree[0]?.foreground;
      const due = before && before.foreground === foreground ? (before.steadyAt ?? 0) : now + STARTUP_MS;
      const steadyAt = now < due ? due : undefined;
      return [pane.id, { program: words[0] ?? "", commandLine, lane, signature, foreground, steadyAt }];
    });
    this.known = new Map(entries);
    return sightings;
  }
}
