import { defineCommand, valued } from "../command.ts";

// Inside a room our `rimz` comes first on PATH, and Claude takes a usage error from a hook as an order to stop.
export const command = defineCommand({
  summary: "Ignore a report from the hooks that the original RimZ installs",
  hidden: true,
  flags: { source: valued("KIND", "The agent"), event: valued("EVENT", "The hook's event") },
  async run() {
    await Bun.stdin.bytes();
  },
});
