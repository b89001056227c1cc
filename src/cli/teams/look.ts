import type { TeamJson } from "../../cards/team-methods.ts";
import type { Target } from "../../teams/select.ts";
import { roomIfAny } from "../connect.ts";
import type { Context } from "../context.ts";

/** The teams that `list` and `show` print. A project with no room has its definitions, and nothing live. */
export async function lookUpTeams(wanted: Partial<Target> & { withMemory: boolean }, context: Context) {
  const room = roomIfAny(context);
  if (room) return room.call("teams.list", wanted);
  const [{ openCatalogue }, { teamsJson }] = await Promise.all([
    import("../agents/catalogue.ts"),
    import("../../teams/definition-json.ts"),
  ]);
  return teamsJson(openCatalogue(context).catalogue.teams(), wanted, [], []) satisfies TeamJson[];
}
