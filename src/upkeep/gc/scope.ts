import type { Config } from "../../config/keys.ts";
import { errorMessage } from "../../os/errors.ts";
import type { Env } from "../../os/paths.ts";
import type { KnownRoom } from "../../room/record.ts";
import type { Schema } from "../../store/store.ts";
import { type Amount, type Removal, total } from "../removal.ts";

export interface Order {
  /** The current project, and its room if it has one. */
  root: string;
  room: KnownRoom | undefined;
  all: boolean;
  olderThanMs: number;
  removal: Removal;
  schemas: readonly Schema[];
  config: Config;
  env: Env;
}

/** What each area of a sweep is given. `rooms` are those that it may change. */
export interface Scope extends Order {
  rooms: KnownRoom[];
}

export interface Failure {
  path: string;
  error: string;
}

export interface Cleared extends Amount {
  failed: Failure[];
}

/** Goes on past a path that cannot be deleted. */
export async function clear(paths: readonly string[], remove: (path: string) => Promise<Amount>): Promise<Cleared> {
  const amounts: Amount[] = [];
  const failed: Failure[] = [];
  for (const path of paths) {
    try {
      amounts.push(await remove(path));
    } catch (error) {
      failed.push({ path, error: errorMessage(error) });
    }
  }
  return { ...total(amounts), failed };
}

export function joined(...parts: Cleared[]): Cleared {
  return { ...total(parts), failed: parts.flatMap(({ failed }) => failed) };
}
