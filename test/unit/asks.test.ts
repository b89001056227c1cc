import { describe, expect, test } from "bun:test";
import type { Fact, Question } from "../../src/adapters/events.ts";
import { permissionFor } from "../../src/adapters/payload.ts";
import { adapterFor } from "../../src/adapters/registry.ts";
import { Fleet } from "../../src/fleet/fleet.ts";
import { fleetSchema } from "../../src/fleet/schema.ts";
import { readReplies } from "../../src/messages/asks/choice.ts";
import { tellOutcomes } from "../../src/messages/asks/outcomes.ts";
import { Store } from "../../src/store/store.ts";

describe("an answer", () => {
  const question = (multiSelect: boolean): Question => ({
    question: "Which?",
    multiSelect,
    options: ["3", "Yes, now", "No"].map((label) => ({ label })),
  });
  const read = (multiSelect: boolean, given: object) =>
    readReplies([question(multiSelect)], { selectors: [], ...given }, true);

  test.each([
    [false, { selectors: ["3"] }, [2]],
    [false, { selectors: ["yes, NOW"] }, [1]],
    [true, { selectors: ["no,1"] }, [0, 2]],
    [true, { json: '[{"pick":[2,"no"],"text":"and more"}]' }, [1, 2]],
  ])("with several picks %p, as %j, is read", (multiSelect, given, picks) => {
    expect(read(multiSelect, given)[0].picks).toEqual(picks);
  });

  test.each([
    [false, { selectors: ["0"] }],
    [false, { selectors: ["yes"] }],
    [false, { selectors: ["1,2"] }],
    [false, { selectors: ["1", "2"] }],
    [true, { selectors: ["3,no"] }],
    [false, { text: " " }],
    [false, { text: "a\x1b[201~" }],
    [false, { text: "a".repeat(4001) }],
    [false, { json: '[{"pick":[1],"text":"both"}]' }],
    [false, { json: '[{"picks":[1]}]' }],
    [false, { json: "[{}]" }],
    [false, { json: "{" }],
  ])("that is invalid, case %#, is refused with exit code 3", (multiSelect, given) => {
    expect(() => read(multiSelect, given)).toThrow(expect.objectContaining({ exitCode: 3 }));
  });
});

describe("a permission's dialog", () => {
  const screens = {
    claude: (command: string, items: string) =>
      `────────────\n Bash command\n╌╌╌╌\n ${command}\n╌╌╌╌\n Do you want to proceed?\n${items}\n tab to amend · esc to cancel`,
    codex: (command: string, items: string) =>
      `  Would you like to run the following command?\n  $ ${command}\n${items}\n  Press enter to confirm or esc to cancel`,
  };
  const allow = (kind: string, screen: string) => {
    const { dialogs } = adapterFor(kind);
    const shown = { lines: screen.split("\n"), cursor: { x: 0, y: 0, visible: false }, inMode: false };
    const dialog = dialogs.read(shown, permissionFor("Bash", { command: "touch a" }));
    return dialog ? dialog.move({ decision: dialogs.decisions.permission[0] }) : "another dialog";
  };

  describe.each([
    ["claude", " ❯ ", "   ", "Yes"],
    ["codex", "› ", "  ", "Yes, proceed (y)"],
  ])("of %s", (kind, on, off, yes) => {
    const lasting = "Yes, and don't ask again";
    const usual = `${on}1. ${yes}\n${off}2. ${lasting}`;

    test("is allowed by the item's words, wherever it stands", () => {
      expect(allow(kind, screens[kind]("touch a", usual))).toEqual({ type: "1", last: true });
      expect(allow(kind, screens[kind]("touch a", `${on}1. ${lasting}\n${off}2. ${yes}`))).toEqual({ press: "down" });
      expect(allow(kind, screens[kind]("touch a", `${on}1. ${lasting}\n${off}2. No`))).toBeUndefined();
      expect(allow(kind, screens[kind]("touch a", `${on}1. ${yes}\n${off}   for good\n${off}2. No`))).toBeUndefined();
    });

    test.each(["touch ab", "touch a; rm b", "sudo touch a"])("is not that of %p", (command) => {
      expect(allow(kind, screens[kind](command, usual))).toBe("another dialog");
    });

    test("is not a reply that quotes it", () => {
      expect(allow(kind, `${screens[kind]("touch a", usual)}\n────────\n${on.trim()} x\n────────`)).toBe(
        "another dialog",
      );
    });
  });
});

describe("what was chosen in the pane", () => {
  const level = (level: "busy" | "waiting" | "rest"): Fact => ({ type: "level", level });
  const asked = (kind: "permission" | "question"): Fact => ({ type: "asked", ask: { kind, text: "x" }, call: "c" });
  const ended: Fact = { type: "tool_ended", call: "c" };
  const prompt = (prompt: string): Fact => ({ type: "turn_started", prompt });
  const plan: Fact[] = [{ type: "asked", ask: { kind: "plan", text: "x" }, afterTurn: true }, { type: "turn_ended" }];

  test.each<[string, string, Fact[], string[]]>([
    [
      "an allowed tool",
      "claude",
      [asked("permission"), level("waiting"), level("busy"), ended, level("rest")],
      ["allow"],
    ],
    ["a denial", "claude", [asked("permission"), level("waiting"), level("rest"), prompt("next")], ["deny"]],
    ["an interrupted tool", "claude", [asked("permission"), level("waiting"), level("busy"), level("rest")], []],
    ["a denial by a hook", "codex", [asked("permission"), { type: "turn_interrupted" }, level("rest")], ["deny"]],
    [
      "a reported answer",
      "claude",
      [asked("question"), { type: "answered", answers: ["A"], call: "c" }, ended, prompt("p")],
      ["A"],
    ],
    [
      "a dismissed question",
      "claude",
      [asked("question"), level("waiting"), level("rest"), prompt("B"), prompt("p")],
      ["B"],
    ],
    ["an accepted plan", "codex", [...plan, level("rest"), prompt("Implement the plan.")], ["implement"]],
    ["a dismissed plan", "codex", [...plan, level("rest"), { type: "dismissed" }, prompt("p")], ["deny"]],
  ])("is told at most once, for %s", (_, kind, facts, expected) => {
    const store = new Store(":memory:", [fleetSchema]);
    const fleet = new Fleet(store);
    tellOutcomes(fleet);
    const told: string[] = [];
    fleet.observed.on(({ event }) => event.type === "answered" && told.push(...event.answers));
    fleet.write(() => {
      const { id } = fleet.add({ kind, cwd: "/", muxInstance: "", hooked: true });
      const start = Date.now();
      for (const [at, fact] of [prompt("go"), level("busy"), ...facts].entries())
        fleet.apply(id, { ...fact, at: start + at * 1000, source: "hook" });
      fleet.end(id, { source: "process", cause: "exited", at: start + 60_000 });
    });
    expect(told).toEqual(expected);
  });
});
