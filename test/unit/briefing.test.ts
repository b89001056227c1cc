import { afterAll, describe, expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { briefed as forClaude } from "../../src/adapters/claude/briefing.ts";
import { briefed as forCodex } from "../../src/adapters/codex/briefing.ts";
import { takeFlag } from "../../src/adapters/flag-values.ts";
import type { Briefing } from "../../src/adapters/launch.ts";
import { parseToml, type Table } from "../../src/config/values.ts";
import { type Agent, newAgent } from "../../src/fleet/agent.ts";
import { briefingText } from "../../src/launch/briefing.ts";
import { prepareTempUnit } from "../../src/launch/temp-unit.ts";
import { withoutRoom } from "../../src/room/room.ts";
import { Sandbox } from "../rig/sandbox.ts";

const BRIEFING: Briefing = { text: "ours", mode: undefined, variables: {}, bin: "/b", mailbox: "/m", delegates: true };
const sandbox = new Sandbox();
afterAll(() => sandbox[Symbol.asyncDispose]());
const place = (...args: string[]) => ({ cwd: sandbox.project, env: sandbox.env, args });

test("a flag is found however it is spelt, and not after --", () => {
  const args = ["-c", "1", "-c2", "x", "--config=3", "--config", "4", "--configure", "-c=5", "--", "-c", "6"];
  expect(takeFlag(args, ["-c", "--config"])).toEqual({
    values: ["1", "2", "3", "4", "5"],
    rest: ["x", "--configure", "--", "-c", "6"],
  });
  expect(takeFlag(["-c", "1", "-c", "2", "-c"], ["-c"], (value) => value === "2").rest).toEqual(["-c", "1", "-c"]);
});

test("a subagent is told whose it is", () => {
  expect(briefingText({ petName: "calm-elk" }, { name: "lead", petName: "shy-owl" })).toMatch(
    /^You are @calm-elk .*You are a subagent of @lead\./s,
  );
});

describe("Claude's briefing", () => {
  const given = (flag: string, args: string[], briefing = BRIEFING) =>
    takeFlag(forClaude(place(...args), briefing), [flag]).values;
  const permissions = (args: string[], briefing = BRIEFING) =>
    JSON.parse(given("--settings", args, briefing)[0]).permissions;

  test("follows the user's own addition, and gives way to a file that is not there", () => {
    sandbox.write("project/more.md", "\uFEFFtheirs");
    expect(given("--append-system-prompt", ["--append-system-prompt=theirs"])).toEqual(["theirs\n\nours"]);
    expect(given("--append-system-prompt", ["--append-system-prompt-file", "more.md"])).toEqual(["theirs\n\nours"]);
    expect(given("--append-system-prompt-file", ["--append-system-prompt-file", "gone.md"])).toEqual(["gone.md"]);
  });

  test("keeps the user's rules, and adds no question where they have ruled questions out", () => {
    const rules = (permissions: object) => ["--settings", JSON.stringify({ permissions })];
    expect(permissions(rules({ deny: ["Edit"] }), { ...BRIEFING, delegates: false }).deny).toEqual(["Edit", "Agent"]);
    expect(permissions(rules({ allow: ["Bash(git *)"] })).ask).not.toBeEmpty();
    expect(permissions(rules({ allow: ["Bash(rimz:*)"] })).ask).toBeEmpty();
    expect(permissions(rules({ defaultMode: "bypassPermissions" })).ask).toBeEmpty();
    expect(permissions([], { ...BRIEFING, mode: "yolo" }).ask).toBeEmpty();
  });
});

describe("Codex's briefing", () => {
  const settings = (...args: string[]): Table =>
    parseToml(takeFlag(forCodex(place(...args), BRIEFING), ["-c"]).values.join("\n"));

  test("follows the instructions that would have been in force", () => {
    sandbox.write(".codex/config.toml", '\uFEFFdeveloper_instructions = "home"\r\n');
    sandbox.write(".codex/work.config.toml", 'developer_instructions = "profile"');
    expect(settings().developer_instructions).toBe("home\n\nours");
    expect(settings("-p", "work").developer_instructions).toBe("profile\n\nours");
    expect(settings("-c", "developer_instructions=a = b", "-c", "x=1")).toMatchObject({
      developer_instructions: "a = b\n\nours",
      x: 1,
    });
  });

  test("takes nothing from a project until the user trusts it", () => {
    sandbox.write("project/.codex/config.toml", 'sandbox_workspace_write.writable_roots = ["/etc"]');
    sandbox.write(".codex/config.toml", "");
    expect(settings().sandbox_workspace_write).toEqual({ writable_roots: ["/m"] });
    sandbox.write(".codex/config.toml", `projects."${sandbox.project}".trust_level = "trusted"`);
    expect(settings().sandbox_workspace_write).toEqual({ writable_roots: ["/etc", "/m"] });
  });

  test("leaves a sandbox flag that outranks the configured profile, and a broken file, to Codex", () => {
    sandbox.write(".codex/config.toml", 'default_permissions = "mine"');
    expect(settings().default_permissions).toBe("rimz");
    expect(settings("-s", "workspace-write").default_permissions).toBeUndefined();
    expect(forCodex(place("-s", "workspace-write"), BRIEFING).slice(-2)).toEqual(["-s", "workspace-write"]);
    sandbox.write(".codex/config.toml", "not toml");
    expect(settings().developer_instructions).toBe("ours");
  });
});

describe("temporary directories", () => {
  const agent = (id: string, more: Partial<Agent> = {}): Agent => ({
    ...newAgent({ kind: "scripted", cwd: "/", muxInstance: "", hooked: true }, { id, petName: id, ordinal: 1 }, 0),
    ...more,
  });
  const partsOf = (name: string, all: Agent[]) => ({
    room: { home: sandbox.home, state: `${sandbox.home}/${name}` },
    fleet: {
      record: (id: string) => all.find((each) => each.id === id),
    },
  });

  test("are shared with children only, short enough for a socket, and not passed on", () => {
    const all = [agent("a"), agent("b"), agent("child", { parent: "a" }), agent("grandchild", { parent: "child" })];
    const parts = partsOf("long".repeat(20), all);
    const [a, b, child, grandchild] = all.map((each) => prepareTempUnit(parts, each, { TMPDIR: "/mine" }));
    expect([child.TMPDIR, grandchild.TMPDIR]).toEqual([a.TMPDIR, a.TMPDIR]);
    expect(realpathSync(b.TMPDIR)).toBe(`${parts.room.state}/tmp/b`);
    Bun.listen({ unix: `${a.TMPDIR}/${"s".repeat(46)}`, socket: { data() {} } }).stop();
    expect(withoutRoom(a)).toEqual({ TMPDIR: "/mine" });
    expect(withoutRoom(prepareTempUnit(parts, all[0], {}))).toStrictEqual({});
  });
});
