import { TestRoom } from "../../test/rig/room.ts";
import { EARLY, openWithHistory, WORDS } from "../history.ts";
import type { Figure, Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

const FEW = 100;
/** Each command, and the fewest entries that it must print. */
const COMMANDS: [string[], number][] = [
  [["message", "list"], FEW],
  [["message", "list", "@early"], EARLY],
  [["transcript"], 20],
  [["transcript", "#old"], 20],
  [["transcript", "@busy"], 20],
  [["transcript", "--search", WORDS.common], 20],
  [["transcript", "--search", WORDS.rare], 3],
  [["transcript", "#old", "--search", WORDS.common], 20],
  [["transcript", "@early", "--search", `${WORDS.common} ${WORDS.rare}`], 3],
];

export const history: Row = async (room, quick) => {
  const many = quick ? 2000 : 100_000;
  const plan = { rounds: quick ? 3 : 30, warmUp: 3, pauseMs: 10 };
  await using small = new TestRoom();
  await openWithHistory(small, FEW);
  await openWithHistory(room, many);

  const figures: Figure[] = [];
  for (const [args, least] of COMMANDS) {
    const inRoom = (where: TestRoom) => async () => {
      let stdout = "";
      const sample = await timed(async () => {
        stdout = await where.ok(args);
      });
      const printed = stdout.split(" → ").length - 1;
      if (printed < least) throw new Error(`rimz ${args.join(" ")} printed ${printed} entries, and not ${least}`);
      return sample;
    };
    const { ours, baseline } = await interleave(plan, { ours: inRoom(room), baseline: inRoom(small) });
    figures.push({
      what: `\`${args.map((word) => (/[# ]/.test(word) ? `'${word}'` : word)).join(" ")}\`, ${many.toLocaleString("en-US")} entries`,
      unit: "ms",
      ours: median(ours),
      baseline: { name: `${FEW} entries`, value: median(baseline) },
      target: { times: 2 },
    });
  }
  return {
    figures,
    note: `medians of ${plan.rounds} calls a side. Every entry has "${WORDS.common}"; only the three oldest have "${WORDS.rare}", and \`@early\` in \`#old\` has the ${EARLY} oldest.`,
  };
};
