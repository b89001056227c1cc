import { writeTemplates } from "../../config/init.ts";
import { TEMPLATE_FILES, template } from "../../config/template.ts";
import { defineCommand, toggle } from "../command.ts";
import { refuseAgent } from "./user-only.ts";
import { writtenLine } from "./written.ts";

export const command = defineCommand({
  summary: "Write settings files that explain every key and set none",
  details: "If one of the files exists, nothing is written without `--force`.",
  flags: {
    force: toggle("Replace files that exist, saving each with .bak added to its name"),
    print: toggle("Print the templates and write nothing"),
  },
  examples: ["rimz config init", "rimz config init --print | less"],
  async run({ force, print }, context) {
    const { env, out } = context;
    if (print) return out.print(TEMPLATE_FILES.map(template).join("\n").trimEnd());
    if (force) await refuseAgent(context, "replace the settings, which hold its own limits");
    out.print(writeTemplates(env, { force }).map((written) => writtenLine("wrote", written, env)));
  },
});
