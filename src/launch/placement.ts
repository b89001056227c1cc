import type { Config } from "../config/keys.ts";
import type { Seat } from "./plan.ts";
import type { LaunchRequest } from "./request.ts";

export type Placement = "here" | "split" | "tab";

export function choosePlacement(
  request: LaunchRequest,
  seats: Seat[],
  caller: { inPane: boolean; isAgent: boolean },
  config: Config,
): Placement {
  const wanted = request.placement ?? config["agents.placement"];
  if (wanted === "tab" || !caller.inPane) return "tab";
  if (request.placement === "pane") return "split";
  if (request.channel !== undefined || seats.length > 1) return "tab";
  const takesOver =
    wanted === "auto" && request.interactive && !request.background && !caller.isAgent && seats[0]?.type !== "shell";
  return takesOver ? "here" : "split";
}

export function newTabName({ channel, name }: LaunchRequest, seats: Seat[]): string {
  return channel === undefined ? (name ?? seats.map((seat) => seat.word).join("+")) : `#${channel}`;
}
