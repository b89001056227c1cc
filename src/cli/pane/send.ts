import { KEYS, MAX_KEYS } from "../../messages/panes/keys.ts";
import { UserError } from "../../os/errors.ts";
import { defineCommand, optional, repeated, toggle } from "../command.ts";
import { connect } from "../connect.ts";
import { target } from "./target.ts";

export const command = defineCommand({
  summary: "Type raw text and keys into a pane",
  details:
    "The text goes first, then the keys, then Enter. They go to whatever the pane shows, a dialog or a draft included. " +
    "To talk to an agent, use `rimz message`.",
  args: { target, text: optional("What to type, exactly as it is") },
  flags: {
    key: repeated("KEY", `Press one of ${KEYS.join(", ")}; may be repeated`),
    enter: toggle("Press Enter at the end"),
  },
  dashedText: true,
  examples: ['rimz pane send tmux:%7 "npm test" --enter', "rimz pane send @coder --key escape"],
  async run({ target, text = "", key, enter }, context) {
    if (key.length > MAX_KEYS)
      throw new UserError("usage", `that is over the limit of ${MAX_KEYS} keys`, { fix: "send them in several calls" });
    const keys = [...key, ...(enter ? ["enter"] : [])].map((name) => {
      const known = KEYS.find((each) => each === name.toLowerCase());
      if (known) return known;
      throw new UserError("usage", `there is no key '${name}'`, { fix: `name one of ${KEYS.join(", ")}` });
    });
    if (text === "" && keys.length === 0)
      throw new UserError("usage", "there is nothing to send", { fix: "give TEXT, --key or --enter" });
    await connect(context).call("pane.send", { target, text, keys });
  },
});
