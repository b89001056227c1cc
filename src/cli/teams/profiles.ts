import { seatRows } from "../../definitions/listing.ts";
import { listProfiles, pathFlag } from "../agents/catalogue.ts";
import { defineCommand, json } from "../command.ts";

export const command = defineCommand({
  summary: "List each team's roles, as the profiles TEAM.ROLE",
  flags: { path: pathFlag, json },
  examples: ["rimz teams profiles", "rimz teams profiles --json --path"],
  run({ path }, context) {
    listProfiles(context, path, seatRows, "No team profiles configured. `rimz teams install` lists the bundles.");
  },
});
