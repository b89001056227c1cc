import { defineCommand, json, toggle, valued } from "../command.ts";
import { connect } from "../connect.ts";
import { parseCount } from "../transcript/count.ts";
import { target } from "./target.ts";

export const command = defineCommand({
  summary: "Print what a pane shows",
  args: { target },
  flags: { lines: valued("N", "Add this many lines of scrollback"), ansi: toggle("Keep the colours"), json },
  examples: ["rimz pane capture @coder --lines 200"],
  async run({ target, lines = "0", ansi }, context) {
    const { out } = context;
    const history = parseCount(lines, "--lines");
    const captured = await connect(context).call("pane.capture", { target, ansi, history });
    const { raw_text: text } = captured;
    if (out.isJson) out.json({ ...captured, lines: text === "" ? [] : Bun.stripANSI(text).split("\n") });
    else out.printScreen(text);
  },
});
