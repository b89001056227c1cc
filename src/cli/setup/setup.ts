import { defineCommand, toggle } from "../command.ts";

export const command = defineCommand({
  summary: "Report on this machine, bring the settings files up to date, and offer hooks",
  details:
    "A merge keeps your values and comments, adds the explanation of each new key, and turns unknown or invalid keys " +
    "into comments. A file that changes is first saved with .bak added to its name.\n\n" +
    "Without a terminal or `--config-only`, it only reports.",
  flags: {
    configOnly: toggle("Merge and write the settings files, asking nothing and installing no hooks"),
    yes: toggle("Same as --config-only"),
  },
  examples: ["rimz setup", "rimz setup --config-only"],
  async run({ configOnly, yes }, context) {
    const { setUp } = await import("./steps.ts");
    await setUp(configOnly || yes, context);
  },
});
