import { afterEach, beforeEach, describe, expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { stringify } from "smol-toml";
import { changeLines } from "../../src/cli/trust/changes.ts";
import { parseToml } from "../../src/config/values.ts";
import { renderLine } from "../../src/term/style.ts";
import { grantProject } from "../../src/trust/decisions.ts";
import { diffSurfaces, pendingChanges } from "../../src/trust/diff.ts";
import { projectEnv } from "../../src/trust/env.ts";
import { promptText, readProject } from "../../src/trust/project.ts";
import { grants } from "../../src/trust/records.ts";
import { surfaceHash } from "../../src/trust/surface.ts";
import { projectWarnings } from "../../src/trust/warnings.ts";
import { Sandbox } from "../rig/sandbox.ts";

let sandbox: Sandbox;
beforeEach(() => {
  sandbox = new Sandbox({ git: false });
});
afterEach(() => sandbox[Symbol.asyncDispose]());

const write = (name: string, text: string | Uint8Array) => sandbox.write(`project/.rimz/${name}`, text);
const read = () => readProject(sandbox.project, sandbox.env);
const shown = () => changeLines(pendingChanges(read())).map((line) => renderLine(line, "none"));

function granted(text: string) {
  write("config.toml", text);
  return grantProject(read(), sandbox.env);
}

const CONFIG = `[env]\nA = "1"\nB = """x\ny"""\n[profiles.p]\nagent = "codex"\nsystem-prompt-file = "p.md"\n`;

describe("a grant", () => {
  test("holds whatever the comments, layout, key order, line ends and byte-order mark", () => {
    write("p.md", "Be brief.\nBe kind.\n");
    granted(CONFIG);
    write("p.md", "\ufeffBe brief.\r\nBe kind.\r\n");
    for (const text of [
      `\ufeff${CONFIG.replaceAll("\n", "\r\n")}`,
      `# ours\nprofiles.p = { 'system-prompt-file' = 'p.md', agent = "codex" }\n\n[env] # why\n  B = "x\\ny"\nA='1'`,
    ]) {
      write("config.toml", text);
      expect(read().state).toBe("trusted");
    }
  });

  test.each([
    ['a = "1"', "a = 1", '  ~ a = "1" → 1'],
    ['a = "2020-01-01"', "a = 2020-01-01", '  ~ a = "2020-01-01" → 2020-01-01'],
    ["a = nan", "a = inf", "  ~ a = nan → inf"],
    ['a = ["x", "y"]', 'a = ["y", "x"]', '  ~ a = [ "x", "y" ] → [ "y", "x" ]'],
    ["", '[later.feature]\nrun = "sh"', '  + later.feature.run = "sh"'],
    ["", "[profiles.p]", "  + profiles.p = {}"],
    ["", '[__proto__]\nrun = "sh"', '  + __proto__.run = "sh"'],
    ["[[r]]\nx = 1\n[[r]]\nx = 2", "[[r]]\nx = 1", "  - r[1].x = 2"],
  ])("of %j is stale for %j", (before, after, line) => {
    granted(before);
    write("config.toml", after);
    expect(read().state).toBe("stale");
    expect(shown()).toEqual([line]);
  });

  test("goes stale exactly when the diff has something to show", async () => {
    const { table } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 2 }, fc.constantFrom(1, "1"), tie("table"), fc.array(tie("value"), { maxLength: 1 })),
      table: fc.dictionary(fc.constantFrom("a", "0"), tie("value"), { maxKeys: 2 }),
    }));
    const surface = table.map((data) => ({ data: parseToml(stringify(data)), prompts: new Map() }));
    const agree = (a, b) => (surfaceHash(a) === surfaceHash(b)) === (diffSurfaces(a, b).fields.length === 0);
    await fc.assert(fc.property(surface, surface, agree), { seed: 1, numRuns: 3000 });
  });

  test("covers what was read, and not what was written since", () => {
    write("config.toml", 'a = "shown"');
    const project = read();
    write("config.toml", 'a = "slipped in"');
    grantProject(project, sandbox.env);
    expect(read().state).toBe("stale");
  });

  test("is for one folder, and a damaged record is none", () => {
    granted("a = 1");
    sandbox.write("clone/.rimz/config.toml", "a = 1");
    expect(readProject(join(sandbox.home, "clone"), sandbox.env).state).toBe("untrusted");
    writeFileSync(grants.path(sandbox.project, sandbox.env), '{"hash":');
    expect(read().state).toBe("untrusted");
  });
});

describe("the config", () => {
  test("of a room on the home directory is the machine's, and no project's", () => {
    sandbox.write(".rimz/config.toml", "a = 1");
    expect(readProject(sandbox.home, sandbox.env).state).toBe("no_config");
  });

  test.each([
    ["a = 1\nb = ", /config\.toml:2: not valid TOML/],
    [`a = "${"x".repeat(70_000)}"`, /larger than the limit/],
    [`\n${"a.".repeat(20_000)}a = 1`, /config\.toml:2: a key's full name is longer/],
    [`a = ${"[".repeat(5000)}${"]".repeat(5000)}`, /config\.toml:1: /],
    [`prompt-files = [${Array.from({ length: 65 }, (_, n) => `"${n}"`)}]`, /more than 64 prompt files/],
    [Buffer.from("a = 1", "utf16le"), /not UTF-8/],
  ])("is refused when unreadable (%#)", (text, message) => {
    write("config.toml", text);
    expect(read).toThrow(message);
  });

  test("is shown with every unseen character spelled out", () => {
    write("p.md", "ok\x1b[2K\rhidden\u{e0041}\n");
    write("config.toml", 'prompt-file = "p.md"\n"a\\nb" = "\\u001b[8mrm\\u202e\\u200b\\u0085\\n+ x"');
    expect(shown()).toEqual([
      '  + prompt file "p.md"',
      "      + ok\\u{1b}[2K\\u{d}hidden\\u{e0041}",
      '  + prompt-file = "p.md"',
      '  + "a\\nb" = "\\u001b[8mrm\\u{202e}\\u{200b}\\u{85}\\n+ x"',
    ]);
  });

  test("warns of a machine's preference", () => {
    expect(projectWarnings(granted('[agents]\nplacement = "tab"')).map(({ message }) => message)).toEqual([
      expect.stringMatching(/:2: agents.placement is ignored/),
    ]);
  });
});

describe("a prompt file", () => {
  test("is used as it was hashed, and a change to it is stale", () => {
    write("p.md", "one\ntwo\n");
    const project = granted(CONFIG);
    write("p.md", "one\nthree\n");
    expect(promptText(project, "p.md")).toBe("one\ntwo\n");
    expect(read().state).toBe("stale");
    expect(shown()).toEqual(['  ~ prompt file "p.md"', "        one", "      - two", "      + three"]);
  });

  test("counts under each key that names one", () => {
    const team = 'consensus-file = "a"\nappend-system-prompt-files = ["b"]\nscratch-files = ["no"]';
    const text = `[agents.teams.t]\n${team}\n[[agents.teams.t.roles]]\nsystem-prompt-file = "c"\n[tasks.x]\nprompt-file = "d"`;
    expect([...granted(text).prompts.keys()]).toEqual(["a", "b", "c", "d"]);
  });

  test.each<[string, (path: string) => unknown]>([
    ["no such file", () => {}],
    ["not a regular file", (path) => mkdirSync(path)],
    ["not a regular file", (path) => Bun.spawnSync(["mkfifo", path])],
    ["larger than the limit", (path) => writeFileSync(path, "x".repeat(70_000))],
    ["outside the project", (path) => symlinkSync(sandbox.write("private", "secret"), path)],
    ["cannot be read", (path) => symlinkSync(path, path)],
  ])("fails only its own use with: %s", (problem, make) => {
    const path = join(write("config.toml", CONFIG), "../p.md");
    make(path);
    const project = grantProject(read(), sandbox.env);
    expect(() => promptText(project, "p.md")).toThrow(`prompt file p.md: ${problem}`);
    expect(projectEnv(read(), "codex").A).toBe("1");
    rmSync(path, { recursive: true, force: true });
    write("p.md", "");
    expect(read().state).toBe("stale");
  });
});

describe("a launch's environment", () => {
  test.each([
    '[[agents]]\nname = "claude"\nenv = { A = "own" }\n[[agents]]\nname = "codex"\n',
    '[agents.claude.env]\nA = "own"\n[agents.teams.t]\n',
  ])("is [env], under that of its kind: %j", (agents) => {
    const project = granted(`[env]\nA = "all"\nB = "$HOME"\n${agents}`);
    expect(projectEnv(project, "claude")).toEqual({ A: "own", B: "$HOME" });
    expect(projectEnv(project, "codex")).toEqual({ A: "all", B: "$HOME" });
    expect(projectEnv(project, undefined)).toEqual({ A: "all", B: "$HOME" });
  });

  test("is refused without trust, but only to a launch that would get some of it", () => {
    expect(projectEnv(read(), "claude")).toEqual({});
    write("config.toml", '[env]\n[[agents]]\nname = "claude"\nenv = { A = "1" }');
    expect(projectEnv(read(), "codex")).toEqual({});
    expect(() => projectEnv(read(), "claude")).toThrow(/is not trusted/);
    grantProject(read(), sandbox.env);
    write("config.toml", '[env]\nA = "2"');
    expect(() => projectEnv(read(), "codex")).toThrow(/has changed since you trusted it/);
  });

  test.each([
    ["[env]\nPORT = 80", /:2: .*"PORT" must be text/],
    ['[env]\n"a b" = ""', /:2: .*invalid name/],
    ['[env]\nRIMZ_AGENT_ID = ""', /:2: .*belongs to the room/],
    ['[env]\nA = "\\u0000"', /:2: .*NUL/],
    ['env = "A=1"', /:1: env must be a table/],
    ['[[agents]]\nenv = { A = "1" }', /:1: .*has no name/],
    ['[[agents]]\nname = "claude"\n[agents.teams.t]', /:3: .*cannot stand beside/],
  ])("refuses %j", (text, message) => {
    expect(() => projectEnv(granted(text), "claude")).toThrow(message);
  });
});
