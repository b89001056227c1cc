import { expect, test } from "bun:test";
import * as fc from "fast-check";
import * as v from "valibot";
import { checkText } from "../../src/config/check.ts";
import { KEY_NAMES, KEYS } from "../../src/config/keys.ts";
import { nearestKey } from "../../src/config/nearest.ts";
import { keysIn } from "../../src/config/places.ts";
import { TEMPLATE_FILES, template } from "../../src/config/template.ts";

const check = (text, name = "config") => checkText(name, `${name}.toml`, text);

test("every key accepts its own default or example, unchanged", () => {
  for (const { kind, example } of Object.values(KEYS)) expect(v.parse(kind.schema, example)).toEqual(example);
});

test.each(TEMPLATE_FILES)("the %s template sets nothing until its lines are uncommented", (name) => {
  expect(check(template(name), name)).toEqual({ values: {}, problems: [] });
  expect(check(template(name).replace(/^# /gm, ""), name)).toEqual({
    values: Object.fromEntries(keysIn(name).map((key) => [key, KEYS[key].example])),
    problems: [],
  });
});

test("a bad value costs that key alone", () => {
  expect(check('[agents]\n\nplacement = "window"\nmax-chain-length = 5\n')).toEqual({
    values: { "agents.max-chain-length": 5 },
    problems: [
      {
        severity: "error",
        file: "config.toml",
        line: 3,
        message: 'agents.placement must be "auto", "pane" or "tab", not "window"',
        fix: 'write it like placement = "auto", or remove the line',
      },
    ],
  });
});

test.each(["15", "1001", "99.5", '"100"', "true", "nan", "inf", "[100]", "{}", "2024-01-01", "9223372036854775807"])(
  "refresh_ms refuses %s",
  (value) => {
    expect(check(`[theme.display]\nrefresh_ms = ${value}`, "theme")).toMatchObject({
      problems: [{ severity: "error", line: 2, message: expect.stringContaining("from 16 to 1000") }],
    });
  },
);

test.each([
  ["alt+p", "Alt+p"],
  ["Alt+P", "Alt+P"],
  ["CTRL+G", "Ctrl+g"],
  ["alt + ctrl + x", "Ctrl+Alt+x"],
  ["f5", "F5"],
  ["ctrl+f12", "Ctrl+F12"],
  ["Alt+f", "Alt+f"],
  ["OFF", "off"],
  ...["p", "", "Alt+", "Alt+Alt+p", "Cmd+p", "M-p", "F13", "Alt+off", "Alt+pp", "Alt+;"].map((bad) => [bad, undefined]),
])("the chord %p reads as %p", (typed, normal) => {
  const { values, problems } = check(`sidebar.focus_key = "${typed}"`);
  expect(values["sidebar.focus_key"]).toBe(normal);
  expect(problems).toHaveLength(normal ? 0 : 1);
});

test.each([
  ["[agents]\nplacement = tab\n", 2, "text in quotes"],
  ["[agents]\n\n[agents]\n", 3, "once"],
  ["[agents]\r\n\r\nplacement = “tab”\r\n", 3, "curly quotes"],
  ['[agents]\nplacement\u00a0= "tab"\n', 2, "unusual space"],
  ['[agents]\rplacement = "tab"\r', 1, "line ends"],
  ["```toml\n[agents]\n```\n", 1, "Markdown"],
  ['[agents]\nmax-chain-length = "5"\n', 2, "remove the quotes"],
  ["agents = 3\n", 1, "write [agents]"],
  ['\n[[agents]]\nplacement = "tab"\n', 2, "write [agents]"],
])("%j is an error on line %i", (text, line, fix) => {
  expect(check(text).problems).toMatchObject([{ severity: "error", line, fix: expect.stringContaining(fix) }]);
});

test.each([
  ["a dotted key", "\nagents . 'placement' = 1", 2],
  ["a quoted header", '\n[ "agents" ] # here\n  placement=1', 3],
  ["an inline table", "\n\nagents = { placement = 1 }", 3],
  ["a table in its place", "[agents]\n[agents.placement]\nx = 1", 2],
  ["the same key in another table", "[x]\nplacement = 1\n[agents]\nplacement = 1", 4],
  ["a look-alike in a string", 'x = """\n[agents]\nplacement = \\"""\n""""\n[agents]\nplacement = 1', 6],
  ["a look-alike in an array", '[agents]\nx = [\n["mux"], # ]\n"]"]\nplacement = 1', 5],
  ["an apostrophe in a comment", "# it's [\r\n[agents]\r\n# placement = 2 '\r\nplacement = 1", 4],
])("the line of a bad value is found despite %s", (_, text, line) => {
  expect(check(text).problems.filter(({ severity }) => severity === "error")).toMatchObject([{ line }]);
});

test.each([
  ["agents.placment", "agents.placement"],
  ["Agents.Max_Chain_Length", "agents.max-chain-length"],
  ["agents.stalled_after_secs", "agents.attention.stalled_after_secs"],
  ["display.max_cols", "theme.display.max_cols"],
  ["wallpaper", undefined],
  ["sidebar.zoom_key", undefined],
])("the key nearest to %s is %p", (typed, meant) => {
  expect(nearestKey(typed)).toBe(meant);
});

test.each([
  ["config", '[agent]\nplacement = "tab"', "did you mean agents.placement?", "placement under [agents]"],
  ["config", '\n"agents.placement" = "tab"', "did you mean agents.placement?", "placement under [agents]"],
  ["config", "[theme.display]\nmax_cols = 40", "not read from this file", "in theme.toml"],
  ["theme", '[agents]\nplacement = "tab"', "not read from this file", "in config.toml"],
  ["loop", "[tasks.a]\nb = 1", "unknown key loop.tasks.a.b", "remove it"],
  ["config", "[__proto__]\nconstructor = 1", "unknown key __proto__.constructor", "remove it"],
])("in %s.toml, %j is ignored with a warning", (name, text, message, fix) => {
  const { values, problems } = check(text, name);
  expect(values).toEqual({});
  expect(problems).toMatchObject([
    { severity: "warning", line: 2, message: expect.stringContaining(message), fix: expect.stringContaining(fix) },
  ]);
});

test("a flood of unknown keys is cut short, and hides no error", () => {
  const flood = Array.from({ length: 1000 }, (_, index) => `k${index} = 1\n`).join("");
  const { problems } = check(`${flood}agents.placement = 1`);
  expect(problems).toHaveLength(22);
  expect(problems.slice(-2)).toMatchObject([
    { severity: "error", line: 1001 },
    { message: "further unknown keys: 980" },
  ]);
});

test("any text gives only declared keys, and problems on lines that it has", async () => {
  const value = fc.constantFrom("1", "100", '"tab"', "[", "]", "{}", '"""', "[{ a = 1 }]", "07:32:00");
  const line = fc.oneof(
    fc.tuple(fc.constantFrom(...KEY_NAMES, "agents", "placement"), value).map((parts) => parts.join(" = ")),
    fc.constantFrom("[agents]", "[[mux]]", "", "# note"),
    fc.string(),
  );
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 5 }), (lines) => {
    const { values, problems } = check(lines.join("\n"));
    expect(keysIn("config")).toEqual(expect.arrayContaining(Object.keys(values)));
    for (const problem of problems) expect(problem.line).toBeWithin(1, lines.length + 1);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
