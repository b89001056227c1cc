import { UserError } from "../../os/errors.ts";
import { recordedSection } from "../../teams/board-text.ts";
import { MAX_ENTRY_BYTES, tooLong } from "../../teams/record.ts";
import { defineCommand, optional, toggle, valued } from "../command.ts";
import { connect, roomIfAny } from "../connect.ts";
import { readInput } from "../input.ts";
import { leadingTarget } from "./target.ts";

const USAGE = "[TEAM#LANE] <SECTION> [TEXT]";

export const command = defineCommand({
  summary: "Add an entry to a team's board",
  details: "A shell expands backticks and `$` in double quotes, so give such text by `--stdin` and `<<'EOF'`.",
  usage: USAGE,
  args: {
    cohort: optional("TEAM#LANE, left out in the team's own worktree"),
    section: optional("Goal, Decisions or Result"),
    text: optional("The entry, of up to 64 KiB"),
  },
  flags: { file: valued("PATH", "Read the entry from a file"), stdin: toggle("Read the entry from standard input") },
  dashedText: "always",
  examples: [
    'rimz teams record Decisions "limits are per token"',
    "rimz teams record forge#feat-x Goal --file issue.md",
  ],
  async run({ file, stdin, ...words }, context) {
    const { target, rest } = leadingTarget([words.cohort, words.section, words.text]);
    const [word, ...texts] = rest;
    if (!word || texts.length + Number(stdin) + Number(file !== undefined) !== 1) {
      throw new UserError("usage", "an entry needs a section, and exactly one of TEXT, --file and --stdin", {
        fix: `rimz teams record ${USAGE}, with the text in quotes`,
      });
    }
    const section = recordedSection(word);
    const text = texts[0] ?? (await readInput(file, MAX_ENTRY_BYTES, tooLong("entry")));
    const room = target || context.root ? connect(context) : roomIfAny(context);
    const { by, began } = room
      ? await room.call("teams.record", { target, section, text })
      : await (await import("../../teams/record-alone.ts")).recordAlone({ section, text }, context.cwd, context.env);
    if (began) context.out.note(`began a new board, ${began}. For a team that works elsewhere, put TEAM#LANE first`);
    context.out.print(`recorded ${section} @${by}`);
  },
});
