import { join } from "node:path";
import { agedFiles } from "../os/sweep.ts";

/** The payloads that were set aside this long ago. */
export function spoolLeftovers(spool: string, ms: number): string[] {
  return agedFiles(join(spool, "aside"), /^\d+-/, ms);
}
