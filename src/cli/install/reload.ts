import { planInstall } from "../../adapters/hook-changes.ts";
import { hooksInstalled } from "../../adapters/hook-files.ts";
import { UserError } from "../../os/errors.ts";
import { plural } from "../../term/format.ts";
import { type Reloaded, reloadRooms } from "../../upkeep/install/reload.ts";
import { defineCommand, toggle } from "../command.ts";
import { clientOf } from "../connect.ts";
import type { Context } from "../context.ts";
import { forEachAgent, hookedAgents } from "../hooks/agents.ts";
import { failWith } from "../hooks/report.ts";

export const command = defineCommand({
  summary: "Move every live room to this build, closing no pane",
  details:
    "Agents, waits and queued messages carry on. A room keeps its old build if this one does not start there, " +
    "and never goes back from a newer one.",
  flags: { repair: toggle("Then run `rimz sidebar repair`") },
  examples: ["rimz reload", "rimz reload --repair"],
  async run({ repair }, context) {
    const { env, out } = context;
    // A room that stays behind is reported below, so its client need not warn.
    const quiet = { ...context, interactive: false };
    const rooms = await reloadRooms(env, (state) => clientOf(state, quiet).call("room.build", {}));
    out.print(report(rooms, repair));
    await noteOldHooks(context);
    const failures = rooms.flatMap((room) =>
      room.outcome === "failed" ? new UserError("failed", `${room.name}: ${room.error.message}`, room.error) : [],
    );
    try {
      if (repair) await (await import("../sidebar/repair.ts")).command.run({}, context);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      failures.push(error);
    }
    failWith(failures, out);
  },
});

function report(rooms: Reloaded[], repair: boolean): string[] {
  if (rooms.length === 0) return ["No running sidebars to reload.", "Open a room with `rimz start` or `rimz attach`."];
  const served = rooms.filter((room) => room.outcome !== "failed");
  const line = (outcome: Reloaded["outcome"], words: (counts: string, names: string) => string): string[] => {
    const these = served.filter((room) => room.outcome === outcome);
    const sidebars = these.reduce((sum, room) => sum + room.sidebars, 0);
    const counts = `${plural(sidebars, "sidebar")} across ${plural(these.length, "session")}`;
    return these.length > 0 ? [words(counts, these.map(({ name }) => name).join(", "))] : [];
  };
  const bare = repair ? 0 : served.filter(({ sidebars }) => sidebars === 0).length;
  return [
    ...line("reloaded", (counts) => `Reloaded ${counts}.`),
    ...line("current", (counts) => `${counts} already current.`),
    ...line("newer", (_, names) => `Left on a newer build until the room is next opened: ${names}.`),
    ...(bare > 0 ? [`${plural(bare, "room")} with no sidebar; \`rimz reload --repair\` adds one.`] : []),
  ];
}

/** The hook script follows a build by itself. The list of events is in the user's files, which we edit only when told. */
async function noteOldHooks({ env, out }: Context): Promise<void> {
  const installed = hookedAgents.filter((adapter) => hooksInstalled(adapter, env));
  const { done } = await forEachAgent(installed, (adapter) => planInstall(adapter, env));
  for (const { adapter } of done.filter(({ outcome }) => outcome === "refreshed")) {
    out.warn(
      `the hooks in ${adapter.kind}'s settings are another build's`,
      `run \`rimz hooks install ${adapter.kind}\``,
    );
  }
}
