import type { Receipt } from "../../messages/send-methods.ts";

export function describeReceipt({ id, handle, status, blocker, compacting, error }: Receipt): string {
  if (status === "sent" || status === "delivered")
    return `${compacting ? `compacted ${handle}; ` : ""}sent to ${handle} (${id})`;
  if (status !== "queued" && status !== "claimed") return `not sent to ${handle} (${id}): ${error ?? status}`;
  if (compacting) return `compacting ${handle}; queued ${id}`;
  const isActionable = blocker?.check === "gate" || blocker?.check === "ask";
  return `queued for ${handle} (${id})${blocker ? ` — ${blocker.verdict}${isActionable ? `; ${blocker.fix}` : ""}` : ""}`;
}

/** The server has an environment of its own, so a time of day comes with the caller's zone. */
export function localZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}
