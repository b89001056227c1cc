// The long chaos test. CONTRIBUTING.md says what it checks.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { chaos } from "../test/chaos/chaos.ts";
import { ownMounts } from "../test/chaos/disk.ts";
import { FAULTS } from "../test/chaos/faults.ts";
import type { FaultName } from "../test/chaos/oracle.ts";

function number(word: string): number {
  if (!/^\d+(\.\d+)?$/.test(word)) throw new InvalidArgumentError("It must be a number.");
  return Number(word);
}

const names = Object.keys(FAULTS);
const options = new Command("npm run chaos --")
  .option("--seed <N>", "the order of faults and commands (default: a new one)", number)
  .option("--minutes <M>", "at least how long", number, 5)
  .addOption(new Option("--faults <NAME...>", "only these").choices(names))
  .parse()
  .opts<{ seed?: number; minutes: number; faults?: FaultName[] }>();
const { seed = Math.floor(Math.random() * 1e6), minutes } = options;
let faults = options.faults ?? (names as FaultName[]);
if (faults.includes("full-disk") && !ownMounts()) {
  console.warn("warning: skipping full-disk, which needs Linux and `unshare -m`");
  faults = faults.filter((name) => name !== "full-disk");
}

console.error(`seed ${seed}`);
const outcome = await chaos({ seed, seconds: minutes * 60, faults, isVerbose: true });
const { problems, history } = outcome;
const failed = history.commands.filter(({ result }) => result && result.exitCode !== 0);
// For a person to judge how clear they are.
const gist = (text = ""): string =>
  text
    .replace(/\s+/g, " ")
    .replace(/\S*[\d@/]\S*|\w+-\w+/g, "…")
    .slice(0, 160);
for (const [text, same] of Map.groupBy(failed, ({ result }) => gist(result?.stderr)))
  console.error(`${same.length}× ${text}`);
for (const problem of problems) console.log(problem);
console.log(
  `seed ${seed}: ${history.faults.length} faults, ${history.commands.length} commands (${failed.length} failed), ${problems.length} problems`,
);
if (problems.length > 0) {
  const kept = mkdtempSync(join(tmpdir(), "rimz-chaos-"));
  writeFileSync(join(kept, "history.json"), JSON.stringify(history, null, 2));
  writeFileSync(join(kept, "evidence.txt"), outcome.evidence);
  console.log(`the history, the screens and the server's log are in ${kept}`);
  process.exit(1);
}
