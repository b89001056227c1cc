import { UserError } from "../../os/errors.ts";
import { plural } from "../../term/format.ts";
import { type Repair, repairSidebars } from "../../upkeep/sidebars.ts";
import { defineCommand, json } from "../command.ts";

export const command = defineCommand({
  summary: "Put the sidebars of every running room back in order",
  details:
    "It docks a missing sidebar, replaces one that was moved or no longer hears its keys, closes duplicates, " +
    "resets widths and restarts a frozen server. It touches no other pane.",
  flags: { json },
  async run(_, { env, out }) {
    const rooms = await repairSidebars(env);
    const failures = rooms.flatMap(({ room, failed, error }) =>
      error || failed ? `${room}: ${error ?? `no sidebar would dock in ${plural(failed, "tab")}`}` : [],
    );
    out.result({ rooms }, () => report(rooms, failures.length === 0));
    if (failures.length === 0) return;
    throw new UserError("failed", failures.join("\n"), {
      fix: "attach from a wider terminal and run this again, or see `rimz doctor` in that project",
    });
  },
});

function report(rooms: Repair[], isHealthy: boolean): string[] {
  if (rooms.length === 0) return ["No running sidebars to repair."];
  const line = (key: Exclude<keyof Repair, "room" | "error">, say: (count: number) => string): string[] => {
    const count = rooms.reduce((sum, room) => sum + Number(room[key]), 0);
    return count > 0 ? [say(count)] : [];
  };
  const lines = [
    ...line("restarted", (count) => `Restarted ${plural(count, "frozen server")}.`),
    ...line("recovered", (count) => `Recovered ${plural(count, "sidebar")} in place.`),
    ...line("closed", (count) => `Closed duplicate or unresponsive sidebars in ${plural(count, "tab")}.`),
    ...line("restored", (count) => `Restored the place and width of ${plural(count, "sidebar")}.`),
  ];
  return lines.length === 0 && isHealthy
    ? [`Sidebar structure is healthy across ${plural(rooms.length, "session")}.`]
    : lines;
}
