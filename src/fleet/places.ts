import { basename } from "node:path";
import { findCheckout } from "../git/checkout.ts";
import { type Env, isWithin } from "../os/paths.ts";
import type { Agent } from "./agent.ts";

/** Where a directory is, seen from a room. */
export interface Place {
  /** The room's checkout that holds it; undefined outside them all. */
  checkout: string | undefined;
  isMain: boolean;
  /** Undefined outside Git; null on a detached head. */
  branch: string | null | undefined;
  lane: string;
}

export const MAIN_LANE = "main";

type InLane = Pick<Agent, "lane" | "channel">;

/** The lane that an environment was launched into. It is a channel unless `--cwd` named it after a directory. */
export function inheritedLane({ RIMZ_CHANNEL: lane }: Env, cwd: string, agents: Iterable<InLane>): InLane {
  if (!lane || lane === MAIN_LANE) return {};
  const member = [...agents].find((agent) => agent.lane === lane);
  return { lane, channel: member ? member.channel : lane !== basename(cwd) };
}

export class Places {
  private readonly known = new Map<string, Place>();

  constructor(readonly root: string) {}

  /** The same object for as long as nothing about the place changes. */
  of(directory: string): Place {
    return this.known.getOrInsertComputed(directory, () => this.read(directory));
  }

  /** Reads these directories' branches again. True if one has changed. */
  refresh(directories: Iterable<string>): boolean {
    let changed = false;
    for (const directory of new Set(directories)) {
      const place = this.read(directory);
      if (Bun.deepEquals(place, this.known.get(directory))) continue;
      this.known.set(directory, place);
      changed = true;
    }
    return changed;
  }

  forget(): void {
    this.known.clear();
  }

  private read(directory: string): Place {
    const found = findCheckout(directory);
    if (found?.mainRoot === this.root && found.root !== this.root) {
      return { checkout: found.root, isMain: false, branch: found.branch, lane: basename(found.root) };
    }
    if (!isWithin(directory, this.root))
      return { checkout: undefined, isMain: false, branch: undefined, lane: basename(directory) || directory };
    // A nested repository or a submodule is part of the checkout around it.
    const main = found?.root === this.root ? found : findCheckout(this.root);
    return { checkout: this.root, isMain: true, branch: main?.branch, lane: MAIN_LANE };
  }
}
