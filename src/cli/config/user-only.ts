import { UserError } from "../../os/errors.ts";
import { rimzHome } from "../../os/paths.ts";
import type { Context } from "../context.ts";

/** For commands that need no room, and yet are not for its agents. */
export async function refuseAgent({ env }: Context, deed: string): Promise<void> {
  const { isAgentCaller } = await import("../../upkeep/agent-caller.ts");
  if (!isAgentCaller(rimzHome(env), env)) return;
  throw new UserError("failed", `an agent cannot ${deed}`, { fix: "ask the user to run this command" });
}
