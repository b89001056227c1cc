import { multiplexer } from "../../mux/registry.ts";
import { UserError } from "../../os/errors.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { listRooms } from "../../room/listing.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { formatBytes, plural } from "../../term/format.ts";
import { Removal } from "../../upkeep/removal.ts";
import { type Reset, resetRoom } from "../../upkeep/reset.ts";
import { defineCommand, optional, toggle } from "../command.ts";
import { refuseAgent } from "../config/user-only.ts";
import type { Context } from "../context.ts";
import { Output } from "../output.ts";
import { enterOrPrint, openRoom } from "../room/enter.ts";
import { startRoom } from "../room/start.ts";
import { requireRoom } from "./room.ts";

const OPENING = { attach: false, noAttach: false, print: false, noResume: true };

export const command = defineCommand({
  summary: "Close a stuck room, end its agents, and open it again empty",
  details:
    "It works even when the room's server is frozen. Transcripts, message history and temporary files stay, unless you pass --hard. " +
    "Your project, its worktrees and the agents' own session files are never touched.",
  args: { path: optional("A directory of the project (default: the current one)") },
  flags: {
    yes: toggle("Do not ask. Needed without a terminal"),
    noStart: toggle("Leave the room closed"),
    hard: toggle("Also erase the room's history, diagnostics and temporary files"),
  },
  examples: ["rimz reset", "rimz reset --hard --yes --no-start ~/code/ledger"],
  async run({ path, yes, noStart, hard }, context) {
    const { env, out } = context;
    multiplexer(context.mux);
    const removal = new Removal(env);
    await refuseAgent(context, "reset a room");
    const workspace = resolveWorkspace(context.root ?? path ?? context.cwd, env);
    const room = requireRoom(workspace, removal);
    const isInside = (await listRooms([room], env))[0]?.current === true;

    if (isInside) out.note("You are inside this room, so this pane will close. `rimz` enters the room again.");
    if (!yes && !(await isConfirmed(tilde(workspace.root, env), hard, context)))
      return out.note("Reset aborted; nothing changed.");
    const reset = await resetRoom(room.state, removal, env, hard);
    if (isInside) {
      if (!noStart) await openRoom(workspace, OPENING, { ...context, interactive: false, out: new Unheard({ env }) });
      return;
    }
    out.note(report(reset, env));
    if (reset.survivors.length > 0)
      out.warn(`process ${reset.survivors.join(", ")} would not end`, "it may be another user's: end it yourself");
    if (noStart) return out.note("The room is closed. `rimz start` opens it again.");
    enterOrPrint((await startRoom(workspace, OPENING, context)).attach, OPENING, context);
  },
});

/** For a command whose terminal has closed under it. */
class Unheard extends Output {
  override note(): void {}
}

async function isConfirmed(project: string, hard: boolean, { interactive }: Context): Promise<boolean> {
  if (!interactive) {
    throw new UserError("failed", "`rimz reset` closes the room and ends all that runs in it", {
      fix: "pass --yes to confirm without a terminal",
    });
  }
  const { consents } = await import("../hooks/ask.ts");
  const erasing = hard ? ", and erase its transcripts, messages and temporary files" : "";
  return (await consents(`Close the room of ${project}, end all that runs in it${erasing}?`)) === true;
}

function report({ hadSession, processes, agents, runs, setAside, archive, erased }: Reset, env: Env): string[] {
  return [
    hadSession ? `Closed the session and its ${plural(processes, "process", "processes")}.` : "No session was running.",
    `Ended ${plural(agents, "agent")} and canceled ${plural(runs, "run")}.`,
    ...(setAside ? [`The database was corrupt, and is kept as ${tilde(setAside, env)}`] : []),
    ...(archive ? [`Archived the event log as ${tilde(archive, env)}`] : []),
    ...(erased
      ? [`Erased the room's history and files: ${plural(erased.files, "file")}, ${formatBytes(erased.bytes)}.`]
      : []),
    ...(erased || setAside ? [] : ["Kept the transcripts, the message history and the temporary files."]),
  ];
}
