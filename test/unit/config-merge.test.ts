import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { checkText } from "../../src/config/check.ts";
import { withValue } from "../../src/config/edit.ts";
import { KEYS } from "../../src/config/keys.ts";
import { type Merged, mergeText } from "../../src/config/merge.ts";
import { keysIn, placeOf } from "../../src/config/places.ts";
import { TEMPLATE_FILES, template } from "../../src/config/template.ts";
import { tryToml } from "../../src/config/values.ts";

const merge = (text: string) => mergeText("config", text) as Merged;

test.each(TEMPLATE_FILES)("the template of %s, and an empty file, merge to that template", (file) => {
  expect(mergeText(file, template(file))).toEqual({ text: template(file), added: [], dropped: [] });
  expect(mergeText(file, "\n")?.text).toBe(template(file));
});

test("a new key goes under its table, above the comment that introduces the next", () => {
  const { text, added } = merge(
    '# Mine.\n\n[agents]\nplacement = "tab" # why\n\n# About tmux.\n[mux]\n# default = "tmux"\n',
  );
  expect(text).toMatch(/^# Mine.\n\n## .*# timezone = .*"tab" # why\n\n## .*# max-chain-length = 3\n\n# About tmux/s);
  expect(added).toEqual(keysIn("config").filter((name) => !["agents.placement", "mux.default"].includes(name)));
});

test.each([
  ["an unknown key", "[agents]\ncolour = 1 # mine\n", "agents.colour", "# dropped: colour = 1 # mine\n"],
  ["a bad value", '[agents]\nplacement = "up"\n', "agents.placement", '# dropped: placement = "up"\n'],
  [
    "a value of several lines",
    'x = """\n# a\n[b]"""\n',
    "x",
    '# dropped: x = """\n# dropped: # a\n# dropped: [b]"""\n',
  ],
  ["an array of tables", "[[hook]]\nrun = 1\n", "hook", "# dropped: [[hook]]\n# dropped: run = 1\n"],
  ["a table in place of a value", "[timezone]\nx = 1\n", "timezone", "# dropped: [timezone]\n# dropped: x = 1\n"],
  ["a key in braces", 'mux = { default = "tmux", x = 1 }\n', "mux.x", 'x = 1 }\nmux = { default = "tmux" }\n'],
])("%s becomes a comment", (_, before, key, after) => {
  const { text, dropped } = merge(before);
  expect(dropped.map((it) => it.key)).toEqual([key]);
  expect(text).toContain(after);
});

test("every key that was brought in can be set", () => {
  const { text } = merge('agents.placement = "tab"\n');
  for (const name of keysIn("config").filter((name) => !KEYS[name].kind.entry)) {
    expect(withValue(text, placeOf(name).path, KEYS[name].example)).toBeDefined();
  }
});

test("a merge keeps every line and value, leaves no problem, and is done once", async () => {
  const line = fc.constantFrom(
    ...["", "# note", "  # [agents]", '# placement = "pane"', "[agents]", "[mux] # here", "[agents.commands]", "[odd]"],
    ...['placement = "tab"', 'default = "screen"', 'timezone = "UTC"', "agents.max-chain-length = 2", "[[list]]"],
    ...['harness = { compact_instruction = "x", y = [1] }', 'top = "top"', '"a b" = [\n1, # one\n]', "mux = 3"],
    ...["harness.compact_instruction = '''\n# placement = 1\n[mux]\n'''", "[theme.display]", "max_cols = 30"],
  );
  const shape = fc.tuple(
    fc.array(line, { maxLength: 8 }),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\uFEFF"),
  );
  const property = fc.asyncProperty(shape, async ([lines, newline, mark]) => {
    const source = `# Mine.\n${lines.join("\n")}`.replaceAll("\n", newline);
    fc.pre(tryToml(source) !== undefined);
    const { text } = merge(mark + source);
    const body = text.slice(mark.length);
    expect(text).toStartWith(mark);
    expect(body.replaceAll(newline, "")).not.toMatch(/[\r\n\uFEFF]/);
    expect(checkText("config", "", body)).toEqual({ values: checkText("config", "", source).values, problems: [] });
    const kept = body.replaceAll("# dropped: ", "").split(newline);
    for (const own of source.split(newline)) expect(kept).toContain(own);
    expect(merge(text)).toEqual({ text, added: [], dropped: [] });
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
