import { missingFiles } from "../../config/template.ts";
import { multiplexer } from "../../mux/registry.ts";
import { rimzHome } from "../../os/paths.ts";
import { type ListedRoom, listRooms } from "../../room/listing.ts";
import { findStateDirectory } from "../../room/record.ts";
import { type Resolution, resolveWorkspace } from "../../room/workspace.ts";
import { defineCommand, optional } from "../command.ts";
import type { Context } from "../context.ts";
import {
  enterOrPrint,
  isInsideMultiplexer,
  type LaunchOptions,
  launchOptions,
  type Opened,
  openRoom,
  recoverAgents,
  reopenRoom,
} from "./enter.ts";

export const command = defineCommand({
  summary: "Open a project's room and enter it",
  details:
    "A room is a tmux session with a sidebar in every tab. Leave it as you leave any session: its agents keep running.",
  args: { path: optional("A directory of the project (default: the current one)") },
  flags: launchOptions,
  examples: ["rimz", "rimz start ~/code/ledger --no-attach"],
  async run({ path, ...options }, context) {
    const workspace = resolveWorkspace(context.root ?? path ?? context.cwd, context.env);
    if (isInsideMultiplexer(context) && !options.attach && !options.noAttach && !options.print) {
      const { state, record } = findStateDirectory(rimzHome(context.env), workspace);
      const [room] = record ? await listRooms([{ state, record }], context.env) : [];
      context.out.note(situation(room, context));
      if (room?.running && options.noResume) await reopenRoom(workspace, options, context);
      return;
    }
    enterOrPrint((await startRoom(workspace, options, context)).attach, options, context);
  },
});

export async function startRoom(workspace: Resolution, options: LaunchOptions, context: Context): Promise<Opened> {
  const opened = await openRoom(workspace, options, context);
  if (missingFiles(context.env).length > 0)
    await (await import("../setup/first-run.ts")).firstRun(opened.born, context);
  if (opened.born) await (await import("../hooks/offer.ts")).offerHooks(context);
  await (await import("../trust/offer.ts")).offerTrust(workspace, opened.born, context);
  await recoverAgents(opened, options, context, { asks: true });
  return opened;
}

function situation(room: ListedRoom | undefined, { mux }: Context): string[] {
  const { name } = multiplexer(mux);
  if (room?.current) return [`You are already in this directory's room (${room.sessionName}, ${name}).`];
  if (room?.running)
    return [
      `This directory's room, ${room.sessionName}, is running in another ${name} session.`,
      "Switch to it with `rimz --attach`.",
    ];
  return [
    `This directory's room is not running, and you are inside ${name} already.`,
    "Open it and switch to it with `rimz --attach`.",
  ];
}
