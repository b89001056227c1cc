import { UserError } from "../../os/errors.ts";
import { rimzHome } from "../../os/paths.ts";
import { findStateDirectory } from "../../room/record.ts";
import { inheritedWorkspace } from "../../room/workspace.ts";
import { clientOf } from "../connect.ts";
import type { Context } from "../context.ts";

/** For commands that need no room, and yet are not for its agents. */
export async function refuseAgent(context: Context, deed: string): Promise<void> {
  if (!(await isAgent(context))) return;
  throw new UserError("failed", `an agent cannot ${deed}`, { fix: "ask the user to run this command" });
}

async function isAgent(context: Context): Promise<boolean> {
  if (context.env.RIMZ_AGENT_ID) return true;
  // One that was typed by hand has no such mark, but the room of its pane knows its process.
  const workspace = inheritedWorkspace(context.env);
  const room = workspace && findStateDirectory(rimzHome(context.env), workspace);
  if (!room?.record) return false;
  const { agents } = await clientOf(room.state, context).call("agents.list", { all: true });
  return agents.some(({ me }) => me);
}
