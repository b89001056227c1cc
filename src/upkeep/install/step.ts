import type { Env } from "../../os/paths.ts";
import type { Removal } from "../removal.ts";

export interface Uninstalling {
  env: Env;
  cwd: string;
  removal: Removal;
  /** Whether the rooms' history goes too, and the user's settings. */
  state: boolean;
  config: boolean;
}

/** One line of the preview: something to do, or something that stays and why. */
export type Item = { remove: string; run(): Promise<unknown> | unknown } | { keep: string };

/** Looks at the machine and changes nothing. Each `run` reads afresh what it changes, since the user may take a while. */
export type Step = (uninstalling: Uninstalling) => Promise<Item[]> | Item[];
