import type { Evidence } from "./activity.ts";

/** An end that the agent's launch lived to report. */
export interface Exit extends Evidence {
  /** As a shell gives it: 128 more than the number of a signal. */
  exitCode: number;
}

/** Undefined for an end that no launch reported. */
export function exitCodeOf(ended: Evidence | Exit | undefined): number | undefined {
  return ended && "exitCode" in ended ? ended.exitCode : undefined;
}
