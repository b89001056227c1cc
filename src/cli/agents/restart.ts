import { defineCommand, json } from "../command.ts";
import { connect } from "../connect.ts";
import { background } from "./launch-flags.ts";
import { conclude } from "./receipt.ts";
import { reference } from "./reference.ts";

export const command = defineCommand({
  summary: "Start an agent again in its place, with its conversation and its waiting messages",
  details:
    "Its profile is read again, and the flags of its launch are given again, but not the arguments after `--`. " +
    "A turn that is under way is cut off.",
  args: { ref: reference },
  flags: { bg: background, json },
  examples: ["rimz agents restart @coder"],
  async run({ ref, bg }, context) {
    conclude(await connect(context).call("agents.restart", { ref, background: bg }), context, ({ agents }) =>
      agents.map(({ handle, why_fresh }) =>
        why_fresh ? `restarted fresh as ${handle} — ${why_fresh}` : `restarted ${handle}`,
      ),
    );
  },
});
