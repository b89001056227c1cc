import { profileRows, seatRows } from "../../definitions/listing.ts";
import { defineCommand, json, toggle } from "../command.ts";
import { listProfiles, pathFlag } from "./catalogue.ts";

export const command = defineCommand({
  summary: "List the profiles and commands that a layout can name",
  details: "Each profile shows the agent and the model that it would run here. A broken one shows its error.",
  flags: { path: pathFlag, teams: toggle("Add each team's roles, as TEAM.ROLE"), json },
  examples: ["rimz agents profiles", "rimz agents profiles --teams --path"],
  run({ path, teams }, context) {
    listProfiles(context, path, (catalogue) => [
      ...profileRows(catalogue, "agents", context.env),
      ...(teams ? seatRows(catalogue) : []),
    ]);
  },
});
