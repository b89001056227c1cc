import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { closeRoom } from "../rig/stores.ts";

describe.skipIf(missing("tmux"))("doctor", () => {
  test("finds a new machine healthy, and writes nothing", async () => {
    await using box = new TestRoom();
    const report = await box.ok(["doctor", "--strict"]);
    expect(report).toMatch(/\nWORKSPACE\n[\s\S]*\nMULTIPLEXER\n {2}✓ tmux [\s\S]*\nHOOKS\n/);
    expect(await box.json(["doctor"])).toMatchObject({
      ...{ schema: "rimz.doctor.v1", problems: 0, workspace: { project_root: box.project } },
      ...{ multiplexer: { meets_min_version: true, running: false }, trust: { state: "no_config" } },
    });
    expect(existsSync(join(box.home, ".rimz"))).toBe(false);
  });

  test("goes on past all that is broken, with a fix for each", async () => {
    await using box = new TestRoom();
    box.write(join(box.bin, "tmux"), "#!/bin/sh\necho tmux 2.9\n", 0o755);
    for (const agent of ["claude", "codex"]) box.write(join(box.bin, agent), "#!/bin/sh\n", 0o755);
    box.write(".claude/settings.json", "{ not json");
    box.write(".rimz/config.toml", "[agents\n");
    box.write(".rimz/agents/odd.md", "---\nagent: nobody\n---\n");
    box.write("project/.rimz/config.toml", '[env]\nA = "1"\n');
    expect(await box.ok(["doctor"])).toMatch(
      /✗ 4 problems in MULTIPLEXER, MACHINE CONFIG, DEFINITIONS, HOOKS · ! \d warnings in HOOKS, FOLDER TRUST, TRUST\n$/,
    );
    const strict = await box.cli(["doctor", "--strict", "--json", "--output", "report.json"]);
    expect(strict).toEqual({ exitCode: 1, stdout: "", stderr: "" });
    const findings = Object.values<{ findings?: { state: string; fix?: string }[] }>(
      JSON.parse(box.read("project/report.json")),
    )
      .flatMap((section) => section.findings ?? [])
      .filter(({ state }) => state === "problem" || state === "warning");
    expect(findings.map(({ fix }) => Boolean(fix))).toEqual(Array(8).fill(true));
    expect(await box.ok(["doctor", "--root", "/no/such/place"])).toMatch(
      /WORKSPACE\n {2}✗ .*not a directory[\s\S]*TERMINAL/,
    );
    expect(await box.ok(["doctor"], { env: { RIMZ_HOME: "relative" } })).toMatch(/HOME\n {2}✗ .*relative path/);
  });

  test("tells of a room's troubles, until they are cleared, and starts no server", async () => {
    await using room = await new TestRoom().open();
    expect(await room.json(["doctor"])).toMatchObject({
      problems: 0,
      multiplexer: { running: true },
      diagnostics: { incidents: [] },
    });
    const agent = await room.launch("scripted", "[[fail the API is down]]");
    await room.reaches(agent.id, "failed");
    await room.cli(["message", "@nobody", "hello"]);
    await room.ok(["message", "@scripted", "parked behind the failure"]);
    using db = new Database(`${room.state}/room.db`);
    db.run("PRAGMA busy_timeout = 5000; UPDATE messages SET status = 'timed_out' WHERE status = 'queued'");
    for (const _ of [1, 2])
      await room.hook(JSON.stringify({ hook_event_name: "FromTheFuture", session_id: "s" }), {}, "claude");
    await room.agents();
    await room.run([
      "sh",
      "-c",
      'echo "$1 restarting: Error: a secret" >>"$0/server.log"',
      room.state,
      new Date().toISOString(),
    ]);

    const report = await room.ok(["doctor", "--strict"]);
    expect(report).toMatch(/! 2 reports from claude could not be understood.*\n +fix: .*rimz update/);
    expect(report).toMatch(/! @.* is failed: the API is down/);
    expect(report).toMatch(/! msg_\w+ to @\S+ failed/);
    expect(report).not.toContain("@nobody");
    expect(report).toMatch(/! the server failed, and was restarted, 1 time.*a secret/);
    expect(await room.ok(["doctor", "--json", "--no-log-text"])).not.toContain("a secret");

    await closeRoom(room);
    const files = readdirSync(room.state);
    expect(await room.ok(["doctor", "--audit"])).toMatch(/@.* \(scripted, .*\) ended /);
    expect([readdirSync(room.state), room.servers()]).toEqual([files, []]);
    const { hooks, messages, diagnostics } = await room.json(["doctor", "--clear"]);
    expect([hooks.unread_reports, messages.rows, diagnostics.incidents]).toEqual([[], [], []]);
  });

  test("does not wait for ever on a frozen tmux", async () => {
    await using room = await new TestRoom().open();
    const pid = await room.tmux("display-message", "-p", "#{pid}");
    process.kill(Number(pid), "SIGSTOP");
    expect(await room.ok(["doctor"])).toMatch(new RegExp(`✗ tmux .* does not answer.*\\n.*kill -CONT ${pid}`));
  });
});
