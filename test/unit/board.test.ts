import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { applyEdit, countEntry, type Edit, entryOf, recordedSection, sectionText } from "../../src/teams/board-text.ts";
import { type Cohort, checkStage, isHandOff } from "../../src/teams/cohort.ts";
import { flipText, progressOf } from "../../src/teams/ledger.ts";
import { noticeText } from "../../src/teams/notices.ts";
import { formatStamp, readStamp } from "../../src/teams/stamp.ts";
import { stageIn } from "../../src/worktrees/board.ts";

const goal: Edit = { section: "Goal", entry: "- new" };
const flip: Edit = { section: "Progress", entry: "- flip", stage: { name: "Plan", owner: "planner" } };
const SEEDED = { seed: 4, numRuns: 300 };

describe("a board's text", () => {
  test("starts from the template, which has no stage", () => {
    expect(applyEdit("", goal)).toBe("# Blackboard\n\n## Goal\n- new\n\n## Decisions\n\n## Progress\n\n## Result\n");
    expect(applyEdit(" \n", flip)).toStartWith("# Blackboard\n\nStage: Plan (@planner)\n\n## Goal\n");
  });

  test.each([
    ["after the last line that is not blank", "## Goal\nold\n\n\n## Result\n", "## Goal\nold\n- new\n\n\n## Result\n"],
    ["under a smaller heading", "## goal \n### Why\nx", "## goal \n### Why\nx\n- new\n"],
    ["in a new section before a later one", "# T\n\n## Result\nr\n", "# T\n\n## Goal\n- new\n\n## Result\nr\n"],
    ["in a new section at the end", "notes", "notes\n\n## Goal\n- new\n"],
    ["past a fenced comment", "## Goal\n```\n# no\n```\n## Result\n", "## Goal\n```\n# no\n```\n- new\n## Result\n"],
    ["whatever an open fence says", "```\n## Goal\n## Result\n", "```\n## Goal\n- new\n## Result\n"],
  ])("takes an entry %s", (_, before, after) => {
    expect(applyEdit(before, goal)).toBe(after);
  });

  test("has only its first Stage line replaced, and a Progress log used", () => {
    expect(applyEdit("x\nStage: A\nStage: B\n## Progress log\n", flip)).toBe(
      "x\nStage: Plan (@planner)\nStage: B\n## Progress log\n- flip\n",
    );
    expect(applyEdit("## Progress\n", flip)).toBe("Stage: Plan (@planner)\n\n## Progress\n- flip\n");
  });

  test.each([
    ["Stage: Implement (@coder)", { name: "Implement", owner: "coder" }],
    ["\uFEFFStage:  Review (round 2) (@r) \r\n", { name: "Review (round 2)", owner: "r" }],
    ["Stage: Done (partly)", { name: "Done (partly)", owner: undefined }],
    ["  Stage: indented\nStage:\nStage: late", undefined],
  ])("reads the stage of %j", (board, stage) => {
    expect(stageIn(board)).toEqual(stage);
  });

  test("names the sections that can be recorded", () => {
    expect(recordedSection("dECISIONS")).toBe("Decisions");
    expect(() => recordedSection("progress log")).toThrow("only a flip");
    expect(() => recordedSection("Notes")).toThrow("no section");
  });

  const pieces = ["# T", "## Goal", "## Result", "## Progress", "Stage: X (@y)", "```", "", " ", "words", "$& é"];
  const lines = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 12 });
  const text = lines.map((some) => `start\n${some.join("\n")}\n`);

  test("keeps every line, and CRLF and a byte-order mark", async () => {
    await fc.assert(
      fc.asyncProperty(text, fc.constantFrom(goal, flip), async (board, edit) => {
        const edited = applyEdit(board, edit);
        const windows = (plain: string) => `\uFEFF${plain.replaceAll("\n", "\r\n")}`;
        expect(applyEdit(windows(board), edit)).toBe(windows(edited));
        expect(countEntry(windows(edited), edit.entry)).toBe(1);
        const rest = edited.split("\n");
        for (const line of board.replace("Stage: X (@y)\n", "").split("\n")) {
          expect(rest).toContain(line);
          rest.splice(0, rest.indexOf(line) + 1);
        }
      }),
      SEEDED,
    );
  });

  test("is never given a stage or a heading by an entry's own words", async () => {
    await fc.assert(
      fc.asyncProperty(text, async (words) => {
        const entry = entryOf("now", "user", words.replaceAll("\n", "\r\n"));
        const board = applyEdit("", { section: "Decisions", entry });
        expect([stageIn(board), sectionText(board, "Result")]).toEqual([undefined, undefined]);
        expect(sectionText(board, "Decisions")).toBe(entry);
      }),
      SEEDED,
    );
  });
});

describe("the ledger", () => {
  const at = (minute: number) => Date.UTC(2027, 0, 4, 9, minute);
  const boardOf = (...flips: [number, string][]) =>
    flips.reduce((board, [minute, to]) => {
      const entry = entryOf(
        formatStamp(at(minute), "Asia/Kolkata"),
        "a",
        flipText(stageIn(board)?.name, to, "x -> y\n— z"),
      );
      return applyEdit(board, { section: "Progress", entry, stage: { name: to, owner: undefined } });
    }, "");

  test("sums the visits to each stage", () => {
    const board = boardOf([0, "Build"], [10, "Check"], [12, "Build"], [15, "Check"]);
    expect(board).toContain("- 2027-01-04T14:30:00+05:30 @a: opened Build — x -> y — z\n");
    expect(progressOf(board, undefined)).toMatchObject({
      ...{ since: at(15), startedAt: at(0) },
      spent: { Build: 13 * 60_000, Check: 2 * 60_000 },
    });
  });

  test("stops its clock at Done, and starts another run after it", () => {
    const done: [number, string][] = [
      [0, "Build"],
      [5, "Done"],
      [7, "Done"],
    ];
    expect(progressOf(boardOf(...done), undefined)).toMatchObject({ since: at(5), startedAt: at(0) });
    const again = progressOf(boardOf(...done, [30, "Build"]), undefined);
    expect([again.startedAt, again.spent]).toEqual([at(30), {}]);
  });

  test("has no time for a stage that was set by hand", () => {
    expect(progressOf(boardOf([0, "Build"]).replace("Stage: Build", "Stage: Check"), undefined).since).toBeUndefined();
  });

  test("reads a stamp with no offset in the configured zone", () => {
    expect(formatStamp(at(0), "America/St_Johns")).toBe("2027-01-04T05:30:00-03:30");
    expect(readStamp("2027-07-04 11:00", "Europe/Paris")).toBe(Date.UTC(2027, 6, 4, 9));
    expect(readStamp("2027-13-04 11:00", "Europe/Paris")).toBeNaN();
  });
});

describe("a flip", () => {
  const roles = [
    { role: "lead", owns: ["Plan", "Wrap"], flipCompact: "off" as const },
    { role: "coder", owns: ["Build"], flipCompact: "off" as const },
  ];
  const rules = { leader: "lead", stages: ["Plan", "Build", "Loose", "Wrap"], roles, scratchFiles: [] };

  test("is a hand-off only from a stage of one's own to another's, or to Done", () => {
    const moves = [
      ["Plan", "Build"],
      ["Wrap", "Done"],
      ["Plan", "Wrap"],
      ["Build", "Plan"],
      [undefined, "Build"],
    ];
    expect(moves.map(([from, to]) => isHandOff(rules, "lead", from, to))).toEqual([true, true, false, false, false]);
  });

  test("needs a declared stage with an owner", () => {
    const check =
      (stage: string, changes = {}) =>
      () =>
        checkStage({ team: "t", rules: { ...rules, ...changes } } as Cohort, stage);
    expect(check("plan")).toThrow("no stage 'plan'");
    expect(check("Loose")).toThrow("owns Loose");
    expect(check("Plan", { roles: [] })).toThrow("owns a stage");
    expect(check("Build", { stages: [] })).not.toThrow();
  });

  test("tells the owner what happened, and any but the leader whom to talk to", () => {
    const notice = (from: string | undefined, to: string) => noticeText({ rules, from, to, by: "user", note: "n" });
    expect(notice(undefined, "Plan")).toBe(
      "@user opened the stage Plan. Plan is yours: pick it up from blackboard.md.\n\nNote: n",
    );
    expect(notice("Plan", "Plan")).toStartWith("@user re-opened Plan. It is still yours");
    expect(notice("Plan", "Build")).toMatch(/^@user flipped the stage Plan -> Build\..*for the user to @lead;/s);
  });
});
