import { beforeAll, describe, expect, test } from "bun:test";
import { chaos, type Outcome } from "../chaos/chaos.ts";
import { ownMounts } from "../chaos/disk.ts";
import { FAULTS } from "../chaos/faults.ts";
import { type Command, type FaultName, type History, judge } from "../chaos/oracle.ts";
import { missing } from "../rig/programs.ts";

function expectSound({ problems, evidence }: Outcome): void {
  expect(problems, evidence.split("\n--- messages")[0]).toEqual([]);
}

describe.skipIf(missing("tmux"))("a busy room", () => {
  let outcome: Outcome;
  let onSmallDisk: Outcome;
  beforeAll(async () => {
    const faults = (Object.keys(FAULTS) as FaultName[]).filter(
      (name) => name !== "full-disk" && name !== "long-freeze",
    );
    // Apart, since a full disk excuses errors that the other faults must not cause.
    [outcome, onSmallDisk] = await Promise.all([
      chaos({ seed: 1, seconds: 0, faults }),
      ownMounts() && chaos({ seed: 1, seconds: 0, faults: ["full-disk"] }),
    ]);
  });

  test("loses and repeats nothing through kills, a freeze, clock jumps and a deleted runtime directory", () => {
    expectSound(outcome);
  });

  test.skipIf(!ownMounts())("loses and repeats nothing through a full disk", () => {
    expectSound(onSmallDisk);
  });

  // Each spoils the real history at the last command of a kind, and takes away the faults that could excuse it.
  const failure = (stderr: string) => ({ exitCode: 1, stdout: "", stderr });
  const taken = ({ prompts }: History, { token }: Command) => prompts.findLast(({ text }) => text.includes(token));
  const spoilings: [string, string, (history: History, command: Command) => unknown][] = [
    ["message", "acknowledged and lost (prompt)", (history, it) => (taken(history, it).text = "")],
    ["message", "happened 2 times (prompt)", (history, it) => history.prompts.push(taken(history, it))],
    ["message", "reached the wrong agent", (history, it) => (taken(history, it).agent = history.residents[2])],
    ["-p", "happened 2 times (launch)", (history, it) => history.prompts.push(taken(history, it))],
    ["subagents", "acknowledged and lost (report)", (history, it) => (taken(history, it).text = "")],
    ["record", "acknowledged and lost (board)", (history) => (history.board = "")],
    ["flip", "happened 2 times (board)", (history, it) => (history.board += it.token)],
    ["-p", "gave a wrong answer", (_, it) => (it.result.stdout = "another's")],
    ["-p", "never ended", (_, it) => (it.result = undefined)],
    ["-p", "failed for no reason", (_, it) => (it.result = failure("error: no"))],
    ["-p", "failed with no clear error", (_, it) => (it.result = failure("TypeError\n    at main (x.ts:1)"))],
  ];
  test.each(spoilings)("would be caught at `%s`: %s", (word, problem, spoil) => {
    const history = { ...structuredClone(outcome.history), faults: [] };
    const command = history.commands.findLast(({ args }) => args.includes(word));
    spoil(history, command);
    expect(judge(history).filter((found) => found.includes(command.token))).toContainEqual(
      expect.stringContaining(problem),
    );
  });
});
