import { basename } from "node:path";
import { nearest } from "../../config/nearest.ts";
import { multiplexer } from "../../mux/registry.ts";
import { UserError } from "../../os/errors.ts";
import { rimzHome } from "../../os/paths.ts";
import { listRooms } from "../../room/listing.ts";
import { knownRooms } from "../../room/record.ts";
import { existingDirectory, resolveWorkspace } from "../../room/workspace.ts";
import { defineCommand, optional } from "../command.ts";
import type { Context } from "../context.ts";
import { enterOrPrint, type LaunchOptions, launchOptions, reopenRoom } from "./enter.ts";

export const command = defineCommand({
  summary: "Enter a room by its name, asking nothing",
  args: { session: optional("A name from `rimz list` (default: the current directory's room)") },
  flags: launchOptions,
  examples: ["rimz attach ledger-3c7e"],
  async run({ session, ...options }, context) {
    const attach =
      session === undefined
        ? (await reopenRoom(resolveWorkspace(context.root ?? context.cwd, context.env), options, context)).attach
        : await openByName(session, options, context);
    enterOrPrint(attach, options, context);
  },
});

async function openByName(name: string, options: LaunchOptions, context: Context): Promise<string[]> {
  const { env } = context;
  const rooms = await listRooms(knownRooms(rimzHome(env)), env);
  const room = rooms.find(({ sessionName, state }) => sessionName === name || basename(state) === name);
  if (room) {
    if (!room.running) existingDirectory(room.record.root);
    return (await reopenRoom(room.record, options, context)).attach;
  }
  const mux = multiplexer(context.mux);
  if ((await mux.listSessions(env)).some((session) => session.name === name)) return mux.attachArgv(name, env);
  const near = nearest(
    name,
    rooms.map(({ sessionName }) => sessionName),
  );
  throw new UserError("failed", `there is no room or ${mux.name} session named ${name}`, {
    fix: `${near ? `did you mean ${near}? ` : ""}\`rimz list --all\` shows every room`,
  });
}
