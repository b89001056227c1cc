import { configFile } from "../../config/files.ts";
import { defineCommand } from "../command.ts";

export const command = defineCommand({
  summary: "Print the path of config.toml, whether or not it exists",
  examples: ['$EDITOR "$(rimz config path)"'],
  run: (_, { env, out }) => out.print(configFile("config", env)),
});
