import { defineCommand } from "./command.ts";

export const command = defineCommand({
  summary: "Print ok, to check that RimZ starts",
  examples: ['test "$(rimz ping)" = ok'],
  run: (_, { out }) => out.print("ok"),
});
