import type { AskJson } from "../../messages/asks/open.ts";
import { plainLine } from "../../term/sanitize.ts";
import { clip, gap, type Line, span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json, toggle } from "../command.ts";
import { connect } from "../connect.ts";
import { ageOf, answerCommand, askerOf, kindOf, spelledOut } from "./format.ts";

const DIM = { dim: true };
const MAX_GIST = 1000;

export const command = defineCommand({
  summary: "List the open asks of the current lane, oldest first",
  aliases: ["ls"],
  flags: { all: toggle("Every lane"), json },
  examples: ["rimz asks --all --json"],
  async run({ all }, context) {
    const { out } = context;
    const { asks, elsewhere } = await connect(context).call("asks.list", { all });
    if (out.isJson) return out.json(asks);
    if (asks.length === 0) out.note("No open asks.");
    else out.print(formatAsks(asks));
    if (elsewhere > 0) out.note(`${elsewhere} more in other lanes: see --all`);
  },
});

function formatAsks(asks: AskJson[]): Line[] {
  const width = process.stdout.columns || 120;
  const [head = [], ...rows] = table([
    ["AGENT", "NAME", "KIND", "AGE", "ASK"].map((title) => span(title, DIM)),
    ...asks.map((ask) => [
      span(askerOf(ask)),
      span(ask.agent.kind, DIM),
      span(kindOf(ask), { tone: "warn" }),
      span(ageOf(ask)),
      span(plainLine(spelledOut(ask.detail.slice(0, MAX_GIST)).replace(/\n+/g, " ⏎ "))),
    ]),
  ]);
  return [
    head,
    ...asks.flatMap((ask, at) => {
      const row = rows[at] ?? [];
      // An answer is offered only beneath an ask that can be read in full, options included.
      const fits = ask.detail.length <= MAX_GIST && row.reduce((sum, cell) => sum + cell.width, 0) <= width;
      const isWhole = fits && ask.kind === "permission";
      return [clip(row, width), [gap(2), span(isWhole ? answerCommand(ask) : `rimz asks show ${ask.ask_id}`, DIM)]];
    }),
  ];
}
