import { isNewerBuild, thisBuild } from "../os/build.ts";
import { UserError } from "../os/errors.ts";
import { rimzHome, tilde } from "../os/paths.ts";
import { RoomClient } from "../room/client.ts";
import { findStateDirectory } from "../room/record.ts";
import { inheritedWorkspace, resolveWorkspace } from "../room/workspace.ts";
import type { RoomMethods } from "../server/features.ts";
import type { Context } from "./context.ts";

export type Client = RoomClient<RoomMethods>;

export function clientOf(state: string, { env, cwd, out, interactive }: Context): Client {
  let mayWarn = interactive;
  return new RoomClient(state, { pid: process.pid, cwd, env }, (server) => {
    if (!mayWarn || !isNewerBuild(thisBuild, server.build)) return;
    mayWarn = false;
    out.warn("this build could not take the room over, so an older one serves it", "`rimz reload` tries again");
  });
}

/** The room that a command acts on: that of `--root`, else of the pane that it runs in, else of its directory. */
export function connect(context: Context): Client {
  const { env, cwd, root } = context;
  const workspace = (root === undefined ? inheritedWorkspace(env) : undefined) ?? resolveWorkspace(root ?? cwd, env);
  const { state, record } = findStateDirectory(rimzHome(env), workspace);
  if (record) return clientOf(state, context);
  throw new UserError("failed", `${tilde(workspace.root, env)} has no room yet`, {
    fix: "open one with `rimz`, or find yours with `rimz list`",
  });
}

/** Undefined where the project has no room yet. Whatever else is wrong comes up again when one is opened. */
export function roomIfAny(context: Context): Client | undefined {
  try {
    return connect(context);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
