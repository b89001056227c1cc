import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "../../src/cli/command.ts";
import { Output } from "../../src/cli/output.ts";
import { command as installCommand } from "../../src/cli/teams/install.ts";
import { command as profilesCommand } from "../../src/cli/teams/profiles.ts";
import { SHIPPED } from "../../src/definitions/bundles.ts";
import { catalogueOf, define, markdown, settingsOf } from "../rig/definitions.ts";
import { Sandbox } from "../rig/sandbox.ts";

async function run(command: Command, { env, project }: Sandbox, input: object): Promise<string> {
  const lines: unknown[] = [];
  const out = Object.assign(new Output({ env }), { write: (_, content) => lines.push(content) });
  await command.run(input, { env, cwd: project, out });
  return JSON.stringify(lines);
}

const install = (box: Sandbox, input: object) => run(installCommand, box, { force: false, ...input });

test("an installed bundle is an editable copy, and nothing of the user's is lost to it", async () => {
  await using box = new Sandbox();
  expect(await install(box, {})).toMatch(/forge.*peer.*spot/);
  await install(box, { name: "forge" });
  expect(catalogueOf(box).team("forge").source).toBe(join(box.home, ".rimz/teams/forge.md"));
  expect(box.read(".rimz/teams/consensus.md")).toMatch(/^<!-- .*\n\n# Working as a team/);
  expect(await run(profilesCommand, box, { path: true })).toMatch(/forge.planner.*~\/.rimz\/teams\/forge.md.*built-in/);
  await expect(install(box, { name: "forge" })).rejects.toThrow(/forge.md already exists/);

  define(box, { "agents/coder.md": markdown("model: haiku") });
  expect(settingsOf(box, "forge.coder").model).toBe("haiku");
  await expect(install(box, { name: "spot" })).rejects.toThrow(/coder.md already exists/);
  expect(existsSync(join(box.home, ".rimz/teams/spot.md"))).toBe(false);
  await install(box, { name: "spot", force: true });
  expect(box.read(".rimz/agents/coder.md")).toBe(SHIPPED.agents.coder);
  expect(box.read(".rimz/agents/coder.md.bak")).toContain("haiku");

  await expect(install(box, { name: "../x" })).rejects.toThrow(/no bundle/);
  define(box, { "agents.toml": '[profiles.peer]\nagent = "claude"' });
  await expect(install(box, { name: "peer" })).rejects.toThrow(/so does .*agents.toml/);
});

test("a bundle from a repository brings what it uses, at the ref that is named", async () => {
  await using box = new Sandbox();
  const team = markdown(
    "leader: writer\nstages: [Write]\nroles: [{agent: writer, owns: [Write], traits: [linked]}]",
    "Write.",
  );
  const files = {
    "teams/docs.md": team,
    "agents/writer.md": markdown("agent: parent\nsubagents: [scout]", ["$", "{traits}"].join("")),
    "agents/parent.md": markdown("agent: claude"),
    "agents/claude.md": markdown("", "Their base."),
    "agents/unused.md": markdown("agent: claude"),
    "subagents/scout.md": markdown("agent: codex"),
  };
  for (const [path, text] of Object.entries(files)) box.write(join(box.project, path), text);
  mkdirSync(join(box.project, "traits"));
  symlinkSync(box.write("private", "SECRET"), join(box.project, "traits/linked.md"));
  await box.run([
    "sh",
    "-c",
    "git add . && git commit -qm one && git tag v1 && git rm -qr teams && git commit -qm two",
  ]);
  define(box, { "agents/claude.md": markdown("", "My base.") });

  const from = `file://${box.project}`;
  await expect(install(box, { name: "docs", from })).rejects.toThrow(/has no teams/);
  await expect(install(box, { name: "docs", from, ref: "v9" })).rejects.toThrow(/cannot fetch .*v9/);
  await install(box, { name: "docs", from, ref: "v1", force: true });
  expect(readdirSync(join(box.home, ".rimz/agents")).sort()).toEqual(["claude.md", "parent.md", "writer.md"]);
  const settings = settingsOf(box, "docs.writer");
  expect(settings).toMatchObject({ subagents: ["scout"], prompts: { base: { text: "My base." } } });
  expect(JSON.stringify(settings)).not.toContain("SECRET");
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  expect(readdirSync(join(box.home, ".rimz/cache")).filter((name) => name.startsWith("bundles-"))).toEqual([]);
});
