import { expect, test } from "bun:test";
import { join } from "node:path";
import { catalogueOf, define, markdown, settingsOf } from "../rig/definitions.ts";
import { Sandbox } from "../rig/sandbox.ts";

test("profiles lists what is defined, and validate names file, line and fix", async () => {
  await using box = new Sandbox();
  expect(await box.ok(["agents", "validate"])).toMatch(/teams +forge.coder +codex +gpt-6-astra +high +built-in/);
  define(box, {
    "agents/fixer.md": markdown("tier: senior\ndescription: Fixes"),
    "agents/bad.md": markdown("efort: opus"),
  });
  await box.ok(["config", "set", "agents.commands.logs", "tail -f app.log"]);

  const rows = await box.json(["agents", "profiles"]);
  expect(rows.map(({ name }) => name)).toEqual(["bad", "coder", "fixer", "planner", "reviewer", "logs"]);
  expect(rows[2]).toEqual({
    name: "fixer",
    source: "profile",
    agent: "claude",
    model: "opus",
    description: "Fixes",
    tier: "senior",
    tier_fallback: false,
  });
  expect(await box.ok(["agents", "profiles", "--teams", "--path"])).toMatch(
    /bad +broken +~\/.rimz\/agents\/bad.md.*spot.reviewer/s,
  );

  const { exitCode, stderr } = await box.cli(["agents", "validate"]);
  expect(exitCode).toBe(1);
  expect(stderr).toContain("agents/bad.md:2: unknown key efort\n  did you mean effort?");
  const report = JSON.parse((await box.cli(["agents", "validate", "--json"])).stdout);
  expect(report).toMatchObject({ errors: [{ path: join(box.home, ".rimz/agents/bad.md"), line: 2 }], warnings: [] });
});

test("a project's definitions win a name, but only a grant lets them launch", async () => {
  await using box = new Sandbox();
  const config =
    '[profiles.planner]\nagent = "codex"\nsystem-prompt-file = "base.md"\n[profiles.spot]\nagent = "coder"\n[profiles.tiered]\ntier = "senior"';
  box.write("project/.rimz/config.toml", config);
  box.write("project/.rimz/base.md", "Theirs.");
  expect(await box.ok(["agents", "profiles"])).toMatch(
    /planner +untrusted .*rimz trust grant.*spot +broken .*no profile coder.*cannot set tier/s,
  );
  const refusal = expect.objectContaining({ fix: expect.stringContaining("rimz trust grant") });
  expect(() => settingsOf(box, "planner")).toThrow(refusal);
  expect(() => settingsOf(box, "claude", { agent: "planner" })).toThrow(refusal);
  expect(catalogueOf(box).team("forge").seats[0].settings.model).toBe("fable");

  await box.ok(["trust", "grant"]);
  expect(
    catalogueOf(box)
      .teams()
      .map(({ name }) => name),
  ).toEqual(["forge", "peer"]);
  expect(settingsOf(box, "planner")).toMatchObject({ kind: "codex", prompts: { base: { text: "Theirs." } } });
  box.write("project/.rimz/base.md", "Changed.");
  expect(() => settingsOf(box, "planner")).toThrow(/has changed/);
  box.write("project/.rimz/config.toml", `${config}\noops`);
  expect(() => settingsOf(box, "planner")).toThrow(/config.toml:8: not valid TOML/);
  expect(settingsOf(box, "coder").kind).toBe("codex");
});

test("commands, aliases and tiers are set and read one by one", async () => {
  await using box = new Sandbox();
  await box.ok(["config", "set", "models.aliases.sol", "gpt-7"]);
  await box.ok(["config", "set", "agents.commands.logs", "tail -f 'a b'"]);
  await box.ok(["config", "set", "agents.commands.top", "top"]);
  await box.ok(["config", "set", "tiers.senior", '["sol"]']);
  expect(await box.json(["config", "get", "models.aliases"])).toMatchObject({ sol: "gpt-7", luna: "gpt-6-luna" });
  expect(await box.ok(["config", "get", "agents.commands.logs"])).toBe("tail -f 'a b'\n");
  expect((await box.cli(["agents", "validate"])).stderr).toContain("gpt-7 is in more than one tier");
  for (const [args, message] of [
    [["set", "agents.commands", "{}"], "agents.commands.NAME"],
    [["set", "agents.commands.x", "echo '"], "its quotes closed"],
    [["set", "profiles.a.model", "opus"], "agents.toml"],
    [["set", "harness.auto_compact", "70%"], '"100k" to "1M"'],
    [["get", "agents.commands.constructor"], "is not set"],
  ]) {
    expect(await box.cli(["config", ...args])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  }
  box.write(".rimz/config.toml", '[agents.commands]\nbad = 3\ngood = "top"');
  expect(catalogueOf(box).cell("good")).toEqual({ type: "command", argv: ["top"] });
});
