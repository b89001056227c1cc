import type { AskJson } from "../../messages/asks/open.ts";
import { span } from "../../term/style.ts";
import { defineCommand, json } from "../command.ts";
import { connect } from "../connect.ts";
import type { Printable } from "../output.ts";
import { ageOf, answerCommand, askerOf, askReference, kindOf, spelledOut } from "./format.ts";

const DIM = { dim: true };

export const command = defineCommand({
  summary: "Show an ask in full, with its options and the command that answers it",
  args: { ask: askReference },
  flags: { json },
  examples: ["rimz asks show @coder"],
  async run({ ask }, context) {
    const [oldest, ...others] = await connect(context).call("asks.show", { ref: ask });
    if (oldest) context.out.result(oldest, formatAsk);
    if (others.length > 0) context.out.note(`also open there: ${others.map(({ ask_id }) => ask_id).join(", ")}`);
  },
});

function formatAsk(ask: AskJson): Printable {
  const questions = ask.questions.flatMap(({ question, multi_select, options }) => [
    "",
    `${spelledOut(question)}${multi_select ? " (pick any)" : ""}`,
    ...options.map(({ label, description }, at) =>
      spelledOut(`  ${at + 1}. ${label}${description ? ` — ${description}` : ""}`),
    ),
  ]);
  const hasDetail = ask.detail !== "" && (ask.kind !== "question" || questions.length === 0);
  return [
    [span(askerOf(ask), { bold: true }), span(`  ${kindOf(ask)}  ${ageOf(ask)} ago  ${ask.ask_id}`, DIM)],
    ...(ask.context ? ["", spelledOut(ask.context).replace(/^/gm, "> ")] : []),
    ...(hasDetail ? ["", spelledOut(ask.detail)] : []),
    ...questions,
    "",
    [span(ask.pane_only ? "answer it in the pane: " : "answer: ", DIM), span(answerCommand(ask))],
  ];
}
