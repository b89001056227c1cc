// biome-ignore-all lint/suspicious/noTemplateCurlyInString: profiles hold such text.
import { afterEach, beforeEach, describe, expect, setSystemTime, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { SHIPPED } from "../../src/definitions/bundles.ts";
import { launchParts } from "../../src/definitions/launch-parts.ts";
import { validate } from "../../src/definitions/listing.ts";
import type { Overrides } from "../../src/definitions/settings.ts";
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

describe("a team", () => {
  test.each([
    [
      ["claude", "codex"],
      ["fable", "gpt-6-astra", "opus"],
    ],
    [["claude"], ["fable", "opus", "opus"]],
    [["codex"], ["gpt-6-astra", "gpt-6-astra", "gpt-6-astra"]],
  ])("forge is seated with %j installed", (kinds, models) => {
    install(...kinds);
    const { seats, scratchFiles } = catalogueOf(box).team("forge");
    expect(seats.map((seat) => seat.settings.model)).toEqual(models);
    expect(seats.map((seat) => seat.flipCompact)).toEqual(Array(3).fill({ tokens: 180_000 }));
    expect(scratchFiles.join(" ")).toMatch(/^\/blackboard.md \/explore-notes.md( \/[a-z]+-notes.md){5}$/);
    expect(problems()).toEqual([]);
  });

  test("reads the same with CRLF and a byte-order mark", () => {
    const read = (change: (text: string) => string) => {
      for (const [section, texts] of Object.entries(SHIPPED)) {
        for (const [name, text] of Object.entries(texts)) define(box, { [`${section}/${name}.md`]: change(text) });
      }
      return catalogueOf(box).teams();
    };
    expect(read((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(read((text) => text));
  });

  const TEAM =
    "leader: a\nstages: [Plan, Deep Check]\nroles:\n  - agent: p\n    role: a\n    owns: [Plan]\n  - agent: p\n    role: b\n    owns: [Deep Check]";
  const profile = md("agent: claude\ntools: [Read, AskUserQuestion]\ntraits: [one]", "Own ${traits}");
  const traits = { "traits/one.md": "1", "traits/two.md": "2", "traits/three.md": "3" };

  test("stacks each seat's prompt, and leaves asking to the leader", () => {
    const more =
      "\n    traits: [two]\n    model: sol\n    flip-compact: off\n    signals: [pr.*, {signal: agent.idle, match: {handle: a}}]\ntraits: [three, one]";
    define(box, { ...traits, "agents/p.md": profile, "teams/t.md": md(TEAM + more, "Ask @a, a@b.c or @types/node.") });
    const { seats, layout, scratchFiles } = catalogueOf(box).team("t");
    expect([layout, ...scratchFiles]).toEqual(["a,b", "/blackboard.md", "/plan-notes.md", "/deep-check-notes.md"]);
    expect(seats).toMatchObject([
      { flipCompact: { tokens: 120_000 }, settings: { kind: "claude", tools: { names: ["Read", "AskUserQuestion"] } } },
      {
        flipCompact: "off",
        signals: [{ signal: "pr.*" }, { match: { handle: "a" } }],
        settings: { kind: "codex", tools: { names: ["Read"] } },
      },
    ]);
    expect(parts("t.b").instructions).toMatch(
      /^Own 1\n\n2\n\n3\n\n# Working as a team.*Ask @a.*You are @b .*Deep Check: you/s,
    );
    const extra = box.write("extra.md", "Extra");
    expect(parts("t.b", { appendSystemPromptFiles: [extra] }).instructions).toStartWith("Extra\n\n# Working as a team");
  });

  test.each([
    ["leader: a", "leader: z", /:2: the leader z/],
    ["leader: a", "description: x", /:1: the team has no leader/],
    ["leader: a", "leader: a\nlayout: a,term", /:3: the layout leaves out b/],
    ["leader: a", "leader: a\nlayout: a,b:c", /:3: 'b:c' is not a cell/],
    ["[Plan, D", "[Plan, Done, D", /:3: Done always comes last/],
    ["[Plan, D", "[Plan, Ship, D", /:3: nobody owns Ship/],
    ["owns: [Deep Check]", "owns: [Plan]", /:10: a owns Plan too/],
    ["owns: [Deep Check]", "owns: [Other]", /:10: Other is not a stage/],
    ["role: b", "role: A", /:9: the role A is there twice/],
    ["role: b", "role: user", /:9: @user already means/],
    ["agent: p", "agent: claude", /:5: claude is a kind/],
    ["role: b", "role: b\n    signals: [agent.idle]", /:10: agent.idle would fire/],
    ["role: b", "role: b\n    signals: [CI]", /:10: signal must be/],
    ["Go.", "Go.\nAsk @ghost.", /:13: @ghost is not in the team/],
    ["Go.", "", /no pipeline/],
  ])("with %j changed to %j is refused", (from, to, message) => {
    define(box, { ...traits, "agents/p.md": profile, "teams/t.md": md(TEAM, "Go.").replace(from, to) });
    expect(problems()).toEqual([expect.stringMatching(message)]);
  });

  test("in agents.toml is read from ~/.config/rimz, and names the line of a role's mistake", () => {
    const role = (name: string) => `[[agents.teams.duo.roles]]\nrole = "${name}"\nprofile = "coder"\n`;
    const text = `[agents.teams.duo]\n${role("a")}${role("b")}`;
    box.write(".config/rimz/agents.toml", text);
    expect(catalogueOf(box).team("duo")).toMatchObject({ leader: "a", consensus: undefined, scratchFiles: [] });
    box.write(".config/rimz/agents.toml", `${text}mode = "wild"\n[tiers]\nrouting = "off"`);
    expect(problems().join("\n")).toMatch(/:10: tiers.routing is not read from this file\n.*:8: mode must be/);
  });
});

test("a team may own a stage without brackets, and quote an @word as code", () => {
  const header = "leader: writer\nstages: [Draft]\nroles:\n  - role: writer\n    agent: coder\n    owns: Draft";
  define(box, { "teams/docs.md": `---\n${header}\n---\nDraft: @writer explains \`@param\`.\n` });
  expect(problems()).toEqual([]);
});
