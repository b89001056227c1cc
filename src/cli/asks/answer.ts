import { parseDuration } from "../../os/duration.ts";
import { UserError } from "../../os/errors.ts";
import { plainLine } from "../../term/sanitize.ts";
import { defineCommand, maybeValued, several, toggle, valued } from "../command.ts";
import { connect } from "../connect.ts";
import { readInput } from "../input.ts";
import { askReference } from "./format.ts";

const MAX_JSON_BYTES = 1 << 20;

export const command = defineCommand({
  summary: "Answer an agent's question, or allow or deny its permission or plan",
  details:
    "Keys are pressed only while the pane shows that very ask's dialog, and nothing lasting is ever granted. " +
    "Exits with 2 if the ask is not there to answer, 3 if the answer is invalid, and 4 if it was typed but not confirmed.",
  args: {
    ask: askReference,
    selectors: several("For each question, an option's number or label; 1,3 where several may be picked"),
  },
  flags: {
    text: valued("TEXT", "Answer a single question in your own words", { excludes: ["json"] }),
    json: maybeValued("FILE", "separate", 'Read [{"pick":[2]},{"text":"…"}] from a file, or from standard input'),
    wait: valued("DURATION", "How long the agent may take to confirm (default: 30s)", { excludes: ["noWait"] }),
    noWait: toggle("Return once the keys are pressed"),
  },
  examples: [
    "rimz answer @coder allow",
    "rimz answer @planner 2 1,3",
    'rimz answer @planner --text "use the staging database"',
  ],
  async run({ ask, selectors, text, json: source, wait = "30s", noWait }, context) {
    if (selectors.length > 0 && (text !== undefined || source !== undefined))
      throw new UserError("usage", "selectors, --text and --json exclude one another", { fix: "give one of them" });
    if (/^(allow|deny|\d\d?(,\d+)*)$/.test(ask)) {
      const agent = selectors.find((word) => word.startsWith("@")) ?? "@AGENT";
      throw new UserError("usage", "the agent comes first, then the answer", { fix: `rimz answer ${agent} ${ask}` });
    }
    const ms = parseDuration(wait, "--wait");
    const client = connect(context);
    const json = source === undefined ? undefined : await readJson(source);
    const { chosen, ...receipt } = await client.call("asks.answer", { ref: ask, given: { selectors, text, json } });
    if (!noWait) await client.wait("asks.closed", { ...receipt, deadline: Date.now() + ms });
    const done = noWait ? "sent to" : "answered";
    context.out.print(`${done} ${receipt.handle}: ${plainLine(chosen.join("; "))}  ${receipt.ask}`);
  },
});

async function readJson(source: string | true): Promise<string> {
  const tooLong = new UserError("invalid_answer", "the JSON is over 1 MiB", { fix: "give only the answers" });
  try {
    return await readInput(source === true || source === "-" ? undefined : source, MAX_JSON_BYTES, tooLong);
  } catch (error) {
    throw error instanceof UserError ? new UserError("invalid_answer", error.message, error) : error;
  }
}
