import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { applyInverse, inverseOf } from "../../src/adapters/settings/inverse.ts";
import { json } from "../../src/adapters/settings/json.ts";
import { putSetting } from "../../src/adapters/settings/syntax.ts";
import { toml } from "../../src/adapters/settings/toml.ts";
import { chooseBuild, type Succession } from "../../src/room/succession.ts";
import { atVersion, parseSource } from "../../src/upkeep/install/source.ts";
import { Sandbox } from "../rig/sandbox.ts";

describe("the build that serves a room", () => {
  const [one, two, three] = [1, 2, 3].map((n) => ({
    executable: `/${n}`,
    build: { version: `${n}.0.0`, builtAt: 9 - n },
  }));
  const offered = (to: typeof one) => ({ to, stage: "offered" as const, by: { pid: 1, start: "" }, at: 0 });

  test.each<[string, typeof one, Succession, { failed?: string; gone?: string }, typeof one]>([
    ["is the first to start", one, {}, {}, one],
    ["is a newer one that starts", two, { current: one }, {}, two],
    ["is not an older one that starts", one, { current: two }, {}, two],
    ["is the one offered, whichever starts", one, { current: two, next: offered(three) }, {}, three],
    ["is not one that failed", two, { current: one }, { failed: "/2" }, one],
    ["is one that failed, when no other is left", two, { current: one }, { failed: "/2", gone: "/1" }, two],
    ["is an older one, once the newer is deleted", one, { current: two }, { gone: "/2" }, one],
    ["is an older one, after the room has ended", one, { current: two, isClosed: true }, {}, one],
    ["is the newer again, if that one failed", one, { current: two, isClosed: true }, { failed: "/1" }, two],
  ])("%s", (_, started, succession, { failed, gone }, expected) => {
    const failure = failed ? { executable: failed, reason: "" } : undefined;
    expect(chooseBuild(started, succession, failure, (path) => path !== gone)).toBe(expected);
  });
});

describe("an update's source", () => {
  test.each([
    ["https://example.invalid/me/rimz.git", "git+https://example.invalid/me/rimz.git#v1"],
    ["https://example.invalid/me/rimz", "git+https://example.invalid/me/rimz#v1"],
    ["git+ssh://git@example.invalid/rimz.git#main", "git+ssh://git@example.invalid/rimz.git#v1"],
    ["git@example.invalid:me/rimz.git", "git+ssh://git@example.invalid:me/rimz.git#v1"],
    ["me/rimz", "github:me/rimz#v1"],
  ])("%s is a repository, with tags", (spec, tagged) => {
    const source = parseSource(spec, "/", {});
    expect(parseSource(source, "/", {})).toBe(source);
    expect(atVersion(source, "v1")).toBe(tagged);
  });

  test.each(["rimz", "rimz@1.2.3", "@me/rimz", "npm:rimz", "x@npm:rimz", "--global", ""])("%p is refused", (spec) => {
    expect(() => parseSource(spec, "/", {})).toThrow("not a Git URL");
  });

  test("a clone has tags and a tarball has none", async () => {
    await using sandbox = new Sandbox({ project: "my app" });
    const source = (spec: string) => parseSource(spec, sandbox.home, sandbox.env);
    sandbox.write("rimz.tgz", "");
    expect(atVersion(source("my app"), "v1")).toBe(`git+file://${sandbox.home}/my%20app#v1`);
    expect(() => atVersion(source("~/rimz.tgz"), "v1")).toThrow("not a Git repository");
    expect(() => source("gone.tgz")).toThrow("there is nothing at");
  });
});

describe("taking folder trust back", () => {
  const path = ["projects", "/a.b", "trust"];
  const texts = {
    json: [
      "{}",
      "{\n}\n",
      '{"projects":{}}',
      '{ "a": 1, "projects": {"/a.b": {"x": 1}, "/c": {}} }',
      '{"projects":{"/a.b":{"trust":false}}}',
    ],
    toml: [
      "",
      "a = 1",
      "a = 1\n\n\n",
      "[projects]\n",
      "projects = {}\n",
      '[projects."/a.b"]',
      '[projects."/c"]\nx = 1\n[z]\n# end',
    ],
  };

  test.each([["json", json] as const, ["toml", toml] as const])("gives back each byte of %s", (name, syntax) => {
    const cases = fc.tuple(
      fc.constantFrom(...texts[name]),
      fc.constantFrom("\n", "\r\n"),
      fc.constantFrom("", "\ufeff"),
    );
    const holds = fc.property(cases, ([text, ending, mark]) => {
      const plain = text.replaceAll("\n", ending);
      const [before, after] = [mark + plain, mark + putSetting(syntax, plain, path, true)];
      const inverse = inverseOf(syntax, { folder: "/a.b", path, value: true, before, after });
      expect(applyInverse(syntax, after, inverse)).toBe(before);
      expect(applyInverse(syntax, before, inverse)).toBe(before);
    });
    fc.assert(holds, { seed: 1 });
  });
});
