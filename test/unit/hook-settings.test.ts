import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { HOOK_EVENTS as CLAUDE_EVENTS, REPORTER } from "../../src/adapters/claude/reporting.ts";
import { hooks as claudeHooks } from "../../src/adapters/claude/settings.ts";
import { HOOK_EVENTS as CODEX_EVENTS, INSTALLED_REPORTER, TITLE_ITEMS } from "../../src/adapters/codex/reporting.ts";
import { hooks as codexHooks } from "../../src/adapters/codex/settings.ts";
import { hookCommand } from "../../src/adapters/hook-command.ts";

const claude = await claudeHooks.editor();
const codex = await codexHooks.editor();
const NAMES = ["/home/me/.codex/config.toml"];
const RUNS = { seed: 7, numRuns: 60 };

const group = (...commands: string[]) => ({ hooks: commands.map((command) => ({ type: "command", command })) });
const older = (kind: string, wrapped = "") => `/bin/sh -c 'old script' rimz-hook ${kind} pane ${wrapped}`.trim();
const withOurs = (hooks, events: readonly string[], command: string) => ({
  ...hooks,
  ...Object.fromEntries(events.map((event) => [event, [...(hooks?.[event] ?? []), group(command)]])),
});
const plain = (value: unknown) => JSON.parse(JSON.stringify(value));
const readToml = (text: string) => plain(parseToml(text));

describe("Claude's settings", () => {
  const OURS = hookCommand(REPORTER);
  const command = fc.oneof(
    fc.string({ unit: "binary", minLength: 1 }),
    fc.string({ unit: fc.constantFrom(..."'\"\\$ \n#,/*a"), minLength: 1 }),
  );
  const settings = fc.record(
    {
      model: fc.string(),
      hooks: fc.dictionary(
        fc.constantFrom("Stop", "PreToolUse", "Notification"),
        fc.array(
          command.map((line) => group(line)),
          { minLength: 1, maxLength: 2 },
        ),
        { minKeys: 1 },
      ),
      statusLine: fc.record({ type: fc.constant("command"), command, padding: fc.nat(2) }),
    },
    { requiredKeys: [] },
  );
  const layouts = [
    (text: string) => text,
    (text: string) => text.replaceAll("\n", "\r\n"),
    (text: string) => text.replaceAll("\n", " // a, b ]\n"),
    (text: string) => text.replaceAll("\n", "\n/* a, b } */\n\n"),
    (text: string) => text.replace(/(?=\n\s*[\]}])/g, ","),
  ];

  test("any layout gains our entries after the user's, once, and comes back byte for byte", async () => {
    await fc.assert(
      fc.property(
        settings,
        fc.constantFrom("", "  ", "    ", "\t"),
        fc.constantFrom(...layouts),
        (data, indent, layout) => {
          const text = layout(`${JSON.stringify(data, null, indent)}\n`);
          const installed = claude.install(text, []);
          expect(parseJson(installed)).toEqual({
            ...data,
            hooks: withOurs(data.hooks, CLAUDE_EVENTS, OURS),
            statusLine: {
              ...data.statusLine,
              type: "command",
              command: hookCommand(REPORTER, data.statusLine?.command),
            },
          });
          expect([text, installed].map(claudeHooks.isPresent)).toEqual([false, true]);
          expect(claude.install(installed, [])).toBe(installed);
          expect(claude.uninstall(installed, [])).toBe(text);
        },
      ),
      RUNS,
    );
  });

  test("new lines take the file's indentation and line ending", () => {
    const installed = claude.install('{\r\n\t"model": "opus"\r\n}\r\n', []);
    expect(installed).toBe(`${JSON.stringify(JSON.parse(installed), null, "\t")}\n`.replaceAll("\n", "\r\n"));
  });

  test("an older build's entries are mended in place, and its spare ones go", () => {
    const old = older("claude");
    const text = JSON.stringify({
      hooks: { Stop: [group(old), group("mine", old)], Notification: [group(old)] },
      statusLine: { type: "command", command: older("claude", "'my line'") },
    });
    const { hooks, statusLine } = JSON.parse(claude.install(text, []));
    expect(hooks).toEqual({ ...withOurs({}, CLAUDE_EVENTS, OURS), Stop: [group(OURS), group("mine")] });
    expect(statusLine.command).toBe(hookCommand(REPORTER, "my line"));
  });

  test("what the user added around our entries survives them", () => {
    const ours = JSON.stringify(group(OURS));
    const text = `{"hooks": {"Stop": [ // first\n${ours}, /* mine */ {"hooks": []}, // last\n${ours}]}, "model": "opus"}`;
    expect(claude.uninstall(text, [])).toBe(
      '{"hooks": {"Stop": [ // first\n/* mine */ {"hooks": []} // last\n]}, "model": "opus"}',
    );
  });

  test("of a key that is written twice, the one that Claude reads is edited", () => {
    const installed = claude.install('{"hooks": {"Stop": []}, "hooks": {}}', []);
    expect(JSON.parse(installed).hooks.Stop).toEqual([group(OURS)]);
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', 3, "not valid JSON: comma expected"],
    ["\n[]", 2, "not a JSON object"],
    ['{\n"hooks": []}', 2, "hooks must hold keys and values"],
    ['{"hooks": {\n\n"Stop": {}}}', 3, "hooks.Stop must hold a list"],
  ])("%j is refused with its line", (text, line, message) => {
    expect(() => claude.install(text, [])).toThrow(expect.objectContaining({ line, message }));
    expect(claudeHooks.isPresent(text)).toBe(false);
  });
});

describe("Codex's settings", () => {
  const OURS = hookCommand(INSTALLED_REPORTER);
  const MINE = '{ hooks = [{ type = "command", command = "mine 😀" }] }';
  const section = (command: string) =>
    `\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = ${JSON.stringify(command)}\n`;
  const trust = (position: string, hash: string, file = NAMES[0]) =>
    `\n[hooks.state."${file}:${position}"]\ntrusted_hash = "${hash}"\n`;
  /** Each is a part for the top of the file, and a part for its sections. */
  const hookForms = [
    ["", ""],
    ["", section("mine")],
    ["", `\n[hooks] # mine\nStop = [\n  ${MINE}, # a, b\n]\n`],
    ["", `\n[hooks]\nStop = [\n\t${MINE} # a, b\n]\n${trust("stop:0:0", "mine")}`],
    [`hooks.Stop = [${MINE}]\n`, ""],
    [`hooks = { Stop = [${MINE}] }\n`, ""],
  ];
  const titleForms = [
    ["", ""],
    ["", "\n[tui] # mine\ntheme = 'dark'\n# the end\n"],
    ["", "\n[tui.other]\nseen = 1\n"],
    ["", "\n[tui]\nterminal_title = []\n"],
    ["", "\n[tui]\nterminal_title = [\n  'model', # mine\n  'activity',\n]\n"],
    ["", '\n[tui]\nterminal_title = ["thread-id", "run-state", "activity"]\n'],
    ["tui.theme = 'dark' # mine\n", ""],
    ["tui = { theme = 'dark' }\n", ""],
    ["tui = {terminal_title=['project-name']}\n", ""],
  ];

  test("any way of writing the tables gains our entries once, and comes back byte for byte", async () => {
    const other = fc.constantFrom("", "\n# about it\n[projects.'/a b']\nnote = '''\n[[hooks.Stop]]\n'''\n");
    await fc.assert(
      fc.property(
        fc.constantFrom(...hookForms),
        fc.constantFrom(...titleForms),
        other,
        fc.constantFrom("\n", "\r\n"),
        (hooks, title, last, eol) => {
          const text = `model = "m" # mine\n${hooks[0]}${title[0]}${hooks[1]}${title[1]}${last}`.replaceAll("\n", eol);
          const data = readToml(text);
          const installed = codex.install(text, NAMES);
          const items = data.tui?.terminal_title;
          expect(readToml(installed)).toEqual({
            ...data,
            hooks: withOurs(data.hooks, CODEX_EVENTS, OURS),
            tui: {
              ...data.tui,
              terminal_title: items ? [...new Set([...items, ...TITLE_ITEMS])] : [...TITLE_ITEMS, "project-name"],
            },
          });
          expect(new Set(installed.match(/\r?\n/g))).toEqual(new Set([eol]));
          expect([text, installed].map(codexHooks.isPresent)).toEqual([false, true]);
          expect(codex.install(installed, NAMES)).toBe(installed);
          expect(codex.uninstall(installed, NAMES)).toBe(text);
        },
      ),
      RUNS,
    );
  });

  test("uninstall drops the trust in our hooks, and the user's keep theirs", () => {
    const project = trust("stop:1:0", "project", "/project/.codex/config.toml");
    const text = [
      section("first"),
      section(OURS),
      section("last"),
      trust("stop:0:0", "first"),
      trust("stop:1:0", "ours"),
      trust("stop:2:0", "last"),
      project,
    ];
    const left = [section("first"), section("last"), trust("stop:0:0", "first"), trust("stop:1:0", "last"), project];
    expect(codex.uninstall(text.join(""), NAMES)).toBe(left.join(""));
  });

  test("an older build's hook is mended in its position, and is not trusted for the user", () => {
    const text = section(older("codex")) + section("mine") + trust("stop:0:0", "old");
    const { hooks } = readToml(codex.install(text, NAMES));
    expect(hooks.Stop).toEqual([group(OURS), group("mine")]);
    expect(hooks.state).toEqual(readToml(text).hooks.state);
  });

  test("a title that the user changed after the install keeps the change", () => {
    const extended = codex
      .install('[tui]\nterminal_title = ["model"]\n', NAMES)
      .replace('"thread-id"', '$&, "git-branch"');
    expect(codex.uninstall(extended, NAMES)).toBe('[tui]\nterminal_title = ["model", "git-branch"]\n');

    const replaced = codex.install("", NAMES).replace(/terminal_title = .*/, 'terminal_title = ["model"]');
    for (const text of [replaced, codex.install(replaced, NAMES)]) {
      expect(readToml(codex.uninstall(text, NAMES))).toEqual({ tui: { terminal_title: ["model"] } });
    }
  });

  test("hooks that are commented out are not present", () => {
    expect(codexHooks.isPresent(codex.install("", NAMES).replace(/^/gm, " # "))).toBe(false);
  });

  test.each([
    ["a = 1\nb = \n", 2, expect.stringContaining("not valid TOML")],
    ["a = 1\n\n[hooks.Stop]\n", 3, "hooks.Stop must hold a list"],
    ["[tui]\nterminal_title = 'model'\n", 2, "tui.terminal_title must hold a list"],
  ])("%j is refused with its line", (text, line, message) => {
    expect(() => codex.install(text, NAMES)).toThrow(expect.objectContaining({ line, message }));
  });
});
