import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { checkText } from "../../src/config/check.ts";
import { withValue } from "../../src/config/edit.ts";
import { KEYS } from "../../src/config/keys.ts";
import { exampleLine, keysIn, placeOf } from "../../src/config/places.ts";
import { TEMPLATE_FILES, template } from "../../src/config/template.ts";

test.each([
  ["an empty file", "", '[agents]\nplacement = "tab"\n'],
  ["a value", '[agents]\n  placement   = "pane" # why\n', '[agents]\n  placement   = "tab" # why\n'],
  ["a commented line", '[agents]\n\t# placement = "auto" # why\n', '[agents]\n\tplacement = "tab" # why\n'],
  [
    "a value, beside its commented line",
    '[agents]\n# placement = "auto"\nplacement = "pane"\n',
    '[agents]\n# placement = "auto"\nplacement = "tab"\n',
  ],
  [
    "a table, past a commented line of another",
    '[x]\n# placement = "auto"\n[agents]\n',
    '[x]\n# placement = "auto"\n[agents]\nplacement = "tab"\n',
  ],
  [
    "a table, past prose that looks like a key",
    "[agents]\n# placement = where it opens\n",
    '[agents]\nplacement = "tab"\n# placement = where it opens\n',
  ],
  [
    "a table, past a string that looks like a comment",
    '[agents]\nx = """\n# placement = "auto"\n"""\n',
    '[agents]\nplacement = "tab"\nx = """\n# placement = "auto"\n"""\n',
  ],
  [
    "a table, leaving the next one's comment with it",
    "[agents]\nx = 1\n\n# About mux\n[mux]\n",
    '[agents]\nplacement = "tab"\nx = 1\n\n# About mux\n[mux]\n',
  ],
  ["a file with no last newline", "[agents.attention]", '[agents.attention]\n\n[agents]\nplacement = "tab"\n'],
  ["dotted keys", "agents.x = 1 # one\n", 'agents.x = 1 # one\nagents.placement = "tab"\n'],
  ["an inline table", "agents = { x = 1 } # one\n", 'agents = { x = 1, placement = "tab" } # one\n'],
  ["CRLF and a byte-order mark", "\uFEFF# note\r\n", '\uFEFF# note\r\n\r\n[agents]\r\nplacement = "tab"\r\n'],
])("a key is set in %s", (_, before, after) => {
  expect(withValue(before, ["agents", "placement"], "tab")).toBe(after);
});

test("values of every other type keep their spelling", () => {
  const others = [
    "float = 1.0",
    "hex = 0xFF",
    "big = 9_223_372_036_854_775_807",
    "none = nan",
    "when = [1979-05-27T07:32:00-08:00, 1979-05-27, 07:32:00.5]",
    "list = [\n  'a', # first\n  \"\\u00e9\",\n]",
    "[[rows]]\nx = {a.b = 1}\n",
  ].join("\n");
  expect(withValue(`n = 1\n${others}`, ["n"], 2)).toBe(`n = 2\n${others}`);
});

test.each(TEMPLATE_FILES)("setting a key in the %s template changes its own line alone", (file) => {
  for (const name of keysIn(file)) {
    const line = exampleLine(name);
    expect(withValue(template(file), placeOf(name).path, KEYS[name].example)).toBe(
      template(file).replace(`\n# ${line}\n`, `\n${line}\n`),
    );
  }
});

test("after any run of changes, each key reads as last set, and comments and line ends are as they were", async () => {
  const start = fc.constantFrom(
    template("config"),
    "## one\n",
    "## one\nagents.attention.stalled_after_secs = 1800 ## two\n",
    "agents = { attention = {} } ## one\n",
    "## one\n[agents.attention]\n\n## two\n[mux]\n## three\n",
  );
  const change = fc.constantFrom(...keysIn("config")).chain((name) => {
    const { example } = KEYS[name];
    return fc.tuple(fc.constant(name), typeof example === "number" ? fc.integer({ min: 2 }) : fc.constant(example));
  });
  const changes = fc.array(change, { minLength: 1, maxLength: 8 });
  const property = fc.property(start, fc.constantFrom("\n", "\r\n"), changes, (first, newline, changes) => {
    let text = first.replaceAll("\n", newline);
    for (const [name, value] of changes) text = withValue(text, placeOf(name).path, value);
    expect(checkText("config", "config.toml", text)).toMatchObject({
      values: Object.fromEntries(changes),
      problems: [],
    });
    expect(text.match(/## .*/g)).toEqual(first.match(/## .*/g));
    expect(new Set(text.match(/\r?\n/g))).toEqual(new Set([newline]));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
