// biome-ignore-all lint/suspicious/noTemplateCurlyInString: profiles hold such text.
import { afterEach, beforeEach, describe, expect, setSystemTime, test } from "bun:test";
import { readdirSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import * as v from "valibot";
import { commands } from "../../src/cli/commands.ts";
import { launchParts, putInPlace } from "../../src/definitions/launch-parts.ts";
import { validate } from "../../src/definitions/listing.ts";
import { nameProblem } from "../../src/definitions/names.ts";
import { Overrides } from "../../src/definitions/settings.ts";
import { catalogueOf, define, markdown as md, settingsOf } from "../rig/definitions.ts";
import { Sandbox } from "../rig/sandbox.ts";

let box: Sandbox;
beforeEach(() => {
  box = new Sandbox({ git: false });
  box.env.PATH = box.bin;
});
afterEach(() => {
  setSystemTime();
  rmSync(box.directory, { recursive: true });
});

const install = (...kinds: string[]) => kinds.map((kind) => box.write(join(box.bin, kind), "", 0o755));
const settings = (word: string, overrides?: Overrides) => settingsOf(box, word, overrides);
const parts = (word: string, overrides?: Overrides) =>
  launchParts(settings(word, overrides), { cwd: box.project, env: box.env, args: [] }, join(box.home, "prompts"));
const problems = () =>
  validate(catalogueOf(box), box.env).problems.map(
    ({ file, line, message }) => `${file.replace(`${box.home}/.rimz/`, "")}:${line}: ${message}`,
  );

describe("a profile", () => {
  test("with a slip of the finger is pointed at what was meant", () => {
    define(box, { "agents/x.md": md("agent: claude\nmodle: opus"), "agents/y.yaml": "agent: claude" });
    define(box, { "agents/z.md": md("agent: claude\ntools: Bash, Raed") });
    const fixes = validate(catalogueOf(box), box.env).problems.map(({ fix }) => fix);
    expect(fixes).toEqual([expect.stringContaining("rename it to .md"), "did you mean model?", "did you mean Read?"]);
  });

  test("inherits settings and text, but neither description nor traits", () => {
    define(box, {
      "traits/terse.md": "Be terse.\n",
      "traits/kind.md": "Be kind.",
      "agents/a.md": md(
        "description: A\nmodel: opus\nfast: yes\nbudget: 8\ntools: [Bash(git *), Read]\ntraits: [terse]",
        "A ${traits}",
      ),
      "agents/file.md": md(
        "name: b\nagent: a\nmodel: sol\ntools:\ntraits: [kind, kind]",
        "B $& ${x} ${traits}${traits}",
      ),
    });
    expect(settings("a")).toMatchObject({ kind: "claude", tools: { names: ["Bash", "Read"] }, effort: undefined });
    expect(settings("b")).toMatchObject({
      kind: "codex",
      model: "gpt-6-sol",
      fast: true,
      budget: "8",
      tools: { names: [] },
      description: undefined,
    });
    expect(parts("b").instructions).toBe("A Be terse.\n\nB $& ${x} Be kind.");
    expect(catalogueOf(box).cell("file")).toBeUndefined();
  });

  test("puts its text after a kind base, which the bare kind does without", () => {
    define(box, { "agents/claude.md": md("description: Base", "Base."), "agents/a.md": md("agent: claude", "Own.") });
    const launch = parts("a");
    putInPlace(launch, box.env);
    expect(launch).toMatchObject({ instructions: "", args: ["--system-prompt-file", launch.files[0].path] });
    expect(box.read(launch.files[0].path)).toBe("Base.\n\nOwn.");
    expect(parts("claude")).toMatchObject({ args: [], files: [], instructions: "" });
  });

  test.each([
    ["modle: opus", /:2: unknown key modle/],
    ["agent: claude\nfast: maybe", /:3: fast must be true or false, not "maybe"/],
    ["model: opus\ntier: senior", /:3: both model and tier/],
    ["model: senior", /:2: senior is a tier/],
    ["model: llama", /:2: no agent is known to run the model llama/],
    ["agent: claude\nmodel: astra", /:3: astra is a model of codex/],
    ["agent: nobody", /:2: there is no profile nobody/],
    ["agent: x", /:2: .* circle: x → x/],
    ["description: Idle", /:1: nothing says which agent/],
    ["agent: claude\neffort: '+1'", /:3: effort must be/],
    ["agent: claude\neffort: huge", /:3: Claude Code has no effort huge/],
    ["agent: claude\nauto-compact: 50k", /:3: auto-compact must be tokens from/],
    ["agent: claude\ntools: [Agent(Nope)]", /:3: .* no subagent type Nope/],
    ["agent: claude\ntools: [Agent]\nsubagents: []", /:4: the Agent tool/],
    ["agent: claude\nsubagents:\n  - codex\n  - ghost", /:5: there is no subagent profile ghost/],
    ["agent: claude\ntools: []\nskills: [a]", /:4: skills need the Skill tool/],
    ["agent: claude\nskills: [a]", /:3: there is no skill a/],
    ["agent: claude\ntraits: [a]", /:3: x has no place for traits/],
    ["agent: claude\ntraits: [../a]", /:3: traits must be a list of names/],
    ["agent: claude\nargs: -v", /:3: unknown key args/],
    ["agent: claude\ndescription: a: b", /:3: not valid YAML/],
    ["agent: claude\nagent: codex", /:3: not valid YAML/],
    ["tools: &a [*a]", /:1: not valid YAML/],
    [`tools: ${"[".repeat(8000)}`, /not valid YAML/],
    [`description: ${"x".repeat(20_000)}`, /the header is over/],
    [`description: ${"x".repeat(70_000)}`, /larger than the limit/],
  ])("case %# is refused at its line", (header, message) => {
    define(box, { "agents/x.md": md(header) });
    expect(problems()).toEqual([expect.stringMatching(message)]);
    expect(() => settings("x")).toThrow(message);
  });

  test("that is broken breaks its dependants and nothing else", () => {
    define(box, {
      "subagents/scout.md": md("agent: claude\nfast: 3"),
      "agents/coder.md": md("agent: claude\nsubagents: [scout]"),
      "agents/child.md": md("agent: coder"),
    });
    const catalogue = catalogueOf(box);
    const broken = [...catalogue.profiles("agents"), ...catalogue.teams()].filter(({ state }) => state === "broken");
    expect(broken.map(({ name }) => name)).toEqual(["child", "coder", "forge", "spot"]);
    expect(() => catalogue.team("forge")).toThrow(/needs coder, which is broken: \S+scout.md:3: fast must/);
    expect(settings("planner").model).toBe("fable");
  });

  test("is never replaced by a built-in one for being unreadable", () => {
    define(box, { "agents.toml": '[profiles.planner]\nagent = "claude\n', "agents/my.md": md("name: coder\n\tx: [") });
    expect(() => settings("planner")).toThrow(/agents.toml:2: not valid TOML/);
    expect(() => settings("coder")).toThrow(/my.md:3: not valid YAML/);
  });

  test("is not replaced either for a directory that cannot be listed, and fails with a child that cannot run", () => {
    define(box, {
      "subagents/scout.md": md("model: llama"),
      "agents/coder.md": md("agent: claude\nsubagents: [scout]"),
    });
    expect(() => settings("forge.planner")).toThrow(/coder.md:3: needs scout, which is broken: .*llama/);
    for (let count = 0; count < 1000; count++) define(box, { [`agents/p${count}.md`]: "" });
    expect(() => settings("planner")).toThrow(/more than 1000 definitions/);
  });

  test("cannot take a name twice, or one that means something else", async () => {
    const text = md("agent: claude");
    define(box, { "agents/a.md": text, "subagents/a.md": text, "agents/codex-2.md": text, "agents/README.md": "Hi" });
    expect(problems().join("\n")).toMatch(
      /^agents.codex-2.md:1: the name.*\nagents.a.md:1: a is defined twice.*\nsubagents.a.md.*$/,
    );
    for (const load of ["agents", "subagents", "teams"].flatMap((noun) => commands.verbs[noun] ?? [])) {
      for (const [verb, loadVerb] of Object.entries((await load()).command.verbs)) {
        const words = [verb, ...((await loadVerb()).command.aliases ?? [])];
        expect(words.filter((word) => !nameProblem(word))).toEqual([]);
      }
    }
  });

  test("is read again once it changes, and not before", () => {
    define(box, { "agents/a.md": md("model: sol") });
    setSystemTime(Date.now() + 60_000);
    expect(settings("a").model).toBe("gpt-6-sol");
    define(box, { "agents/a.md": md("model: opus") });
    expect(settings("a").model).toBe("opus");
    rmSync(join(box.home, ".rimz/agents/a.md"));
    expect(catalogueOf(box).cell("a")).toBeUndefined();
  });

  test("of any text is either ready or broken", () => {
    const key = fc.constantFrom(
      "agent",
      "model",
      "tools",
      "roles",
      "stages",
      "leader",
      "layout",
      "name",
      "__proto__",
      "- a",
    );
    const value = fc.oneof(
      fc.constantFrom("claude", "[coder]", "[{agent: coder}]", "~", "{}", "[~]", "*a"),
      fc.json(),
      fc.string(),
    );
    const property = fc.property(fc.array(fc.tuple(key, value), { maxLength: 4 }), (pairs) => {
      const text = md(pairs.map((pair) => pair.join(": ")).join("\n"), "Text");
      define(box, { "agents/a.md": text, "teams/t.md": text });
      for (const { fix, file } of validate(catalogueOf(box), box.env).problems) expect(fix && file).toMatch(/\.md$/);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("the engine", () => {
  test.each([
    ["tier: senior", ["claude", "codex"], "opus", false],
    ["tier: senior\nagent: codex", ["claude", "codex"], "gpt-6-astra", false],
    ["tier: senior", ["codex"], "gpt-6-astra", false],
    ["tier: principal\nagent: codex", ["codex"], "fable", false],
    ["tier: junior\ntools: [Agent(Nope)]\nagent: claude", [], "gpt-6-sol", false],
    ["tier: intern", ["claude"], "sonnet", true],
    ["model: [sol, opus]", ["claude"], "opus", undefined],
    ["model: sol", ["claude"], "gpt-6-sol", undefined],
  ])("of %j with %j installed is %s", (header, kinds, model, tierFallback) => {
    install(...kinds);
    define(box, { "agents/a.md": md(header), "config.toml": '[tiers]\nintern = ["luna"]' });
    expect(settings("a")).toMatchObject({ model, tierFallback });
  });

  test("follows the machine's aliases, routing and defaults", () => {
    install("claude");
    const config = '[tiers]\nrouting = "off"\n[models.aliases]\nsol = "gpt-7"\n[harness]\nauto_compact = "1M"';
    define(box, { "agents/a.md": md("tier: junior"), "config.toml": config });
    expect(settings("a")).toMatchObject({ kind: "codex", model: "gpt-7", autoCompact: 1e6 });
    expect(settings("codex", { model: "luna" }).model).toBe("gpt-6-luna");
  });

  test.each([
    ["a", { agent: "codex" }, { kind: "codex", model: undefined, args: [], mode: "plan", effort: "low" }],
    ["a", { agent: "claude" }, { kind: "claude", model: "opus", args: ["--add-dir", "x y"] }],
    ["a", { agent: "b" }, { kind: "codex", model: "gpt-6-sol", effort: "high", mode: "plan", profile: "a" }],
    ["a", { model: "astra", effort: "new" }, { kind: "codex", model: "gpt-6-astra", effort: "new", args: [] }],
    ["a", { tier: "junior", mode: "yolo", fast: false }, { model: "sonnet", mode: "yolo", fast: false }],
    ["planner", { model: "custom" }, { kind: "claude", model: "custom" }],
    ["planner", { agent: "codex" }, { kind: "codex", model: "gpt-6-astra" }],
    ["coder", { resuming: "claude" }, { kind: "claude", model: "opus" }],
    ["claude-plan", { model: "gpt-x" }, { kind: "claude", model: "gpt-x", mode: "plan" }],
    ["forge.coder", { agent: "scripted", mode: "ask" }, { kind: "scripted", role: "coder" }],
  ])("of %s under %j", (word, overrides, expected) => {
    const a = '[profiles.a]\nmodel = "opus"\nmode = "plan"\neffort = "low"\nargs = "--add-dir \'x y\'"';
    define(box, { "agents.toml": `${a}\n[profiles.b]\nmodel = "sol"\neffort = "high"` });
    const result = settings(word, v.parse(Overrides, overrides));
    expect(result).toMatchObject(expected);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });

  test.each([
    ["claude", { model: "senior" }, /is a tier/],
    ["codex", { tier: "principal" }, /no model of codex/],
    ["claude", { agent: "ghost" }, /neither/],
    ["claude", { resuming: "codex" }, /cannot continue/],
    ["planner", { model: "sol", resuming: "claude" }, /holds the conversation/],
    ["claude", { systemPromptFile: "/nowhere.md" }, /no such file/],
    ["forge.ghost", {}, /no role ghost/],
  ])("of %s under %j is refused", (word, overrides, message) => {
    expect(() => settings(word, overrides)).toThrow(message);
  });

  test("gives way to a command, and leaves other words alone", () => {
    define(box, { "config.toml": "[agents.commands]\nclaude = \"tail -f 'a b'\"" });
    const catalogue = catalogueOf(box);
    expect(catalogue.cell("claude")).toEqual({ type: "command", argv: ["tail", "-f", "a b"] });
    for (const word of ["vim", "term", "python3.12", "constructor"]) expect(catalogue.cell(word)).toBeUndefined();
  });
});

test("skills are linked without touching the user's, and a user-only one cannot be listed", () => {
  const plain = md("description: x");
  define(box, {
    "skills/a/SKILL.md": plain,
    "skills/b/SKILL.md": plain,
    "skills/c/SKILL.md": md("disable-model-invocation: true"),
    "skills/a/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false",
    "agents/p.md": md("agent: claude\nskills: [c]"),
    "agents/q.md": md("agent: codex\nskills: [c, a]"),
  });
  expect(problems().join()).toMatch(/skill c is for the user alone.*skill a is for the user alone/);
  const root = join(box.home, ".claude/skills");
  box.write(join(root, "b/SKILL.md"), "mine");
  expect(putInPlace(parts("claude"), box.env)).toEqual([expect.stringContaining(`your own ${root}/b hides`)]);
  expect(readlinkSync(join(root, "a"))).toBe(join(box.home, ".rimz/skills/a"));
  rmSync(join(box.home, ".rimz/skills"), { recursive: true });
  expect(putInPlace(parts("claude"), box.env)).toEqual([]);
  expect([readdirSync(root), box.read(join(root, "b/SKILL.md"))]).toEqual([["b"], "mine"]);
});
