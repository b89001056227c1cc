import { readText } from "../os/files.ts";
import { processTable } from "../os/process-table.ts";
import type { ServerAddress } from "./multiplexer.ts";

let boot: string | undefined;

/** Changes each time that the machine starts. */
function bootId(): string {
  boot ??=
    process.platform === "linux"
      ? (readText("/proc/sys/kernel/random/boot_id") ?? "")
      : Bun.spawnSync(["/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"]).stdout.toString();
  return boot.trim();
}

/** What tells a multiplexer's process from a later one that has its pid. */
export function identityOf(pid: number): Pick<ServerAddress, "boot" | "start"> {
  return { boot: bootId(), start: processTable.info(pid)?.start };
}

export function predatesBoot({ boot }: Pick<ServerAddress, "boot">): boolean {
  return boot !== bootId();
}

export function hasEnded(server: ServerAddress): boolean {
  return predatesBoot(server) || processTable.info(server.pid)?.start !== server.start;
}
