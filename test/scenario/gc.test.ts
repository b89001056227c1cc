import { describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { ensureStateDirectory } from "../../src/room/record.ts";
import { workspaceId } from "../../src/room/workspace.ts";
import { DAY_MS, roomStamps } from "../../src/upkeep/stamps.ts";
import { send } from "../rig/messages.ts";
import { missing } from "../rig/programs.ts";
import { TestRepository } from "../rig/repository.ts";
import { alter, closeRoom } from "../rig/stores.ts";
import { Terminal } from "../rig/terminal.ts";

function aged(path: string, days: number): string {
  const then = new Date(Date.now() - days * DAY_MS);
  fs.lutimesSync(path, then, then);
  return path;
}

describe.skipIf(missing("tmux", "git"))("gc", () => {
  test("takes what has had its time, keeps the rest, and in a dry run only says so", async () => {
    await using room = await new TestRepository().open();
    const [landed] = [await room.landedTree("landed"), await room.landedTree("dirty"), await room.landedTree("old")];
    await room.sh("echo draft >draft.txt", "dirty");
    await room.ok(["worktree", "remove", "old"]);
    await room.sh(`cd ~/.rimz/trash/*/old*; sed 's/"removedAt":[0-9]*/"removedAt":1/' entry.json >e; mv e entry.json`);
    const [gone, live] = [await room.launch("scripted"), await room.launch("scripted")];
    await room.ok(["agents", "stop", gone.id]);
    alter(room, "UPDATE agents SET ended_at = 1 WHERE ended_at IS NOT NULL");
    const file = (path: string, days: number) => aged(room.write(join(room.state, path), "12345"), days);
    const unit = file(`tmp/${gone.name}/scratch`, 0);
    const link = join(dirname(room.write(".rimz/t/mine", "")), "short");
    fs.symlinkSync(dirname(unit), link);
    fs.symlinkSync(room.project, join(dirname(unit), "project"));
    const going = [
      ...[landed, unit, link, file("rimz-room.json.tmp-1234567890abcdef", 8)],
      ...[file("archive/events-1.jsonl.gz", 31), file("spool/aside/1-2.0", 31), file("sidebars/99999999", 8)],
    ];
    const staying = [
      ...[room.pathOf("dirty"), file(`tmp/${live.name}/scratch`, 90), file("tmp/unknown/scratch", 90)],
      ...[file("rimz-room.json.tmp-1234567890aaaaaa", 6), file("archive/events-2.jsonl.gz", 29)],
      ...[join(room.home, ".rimz/t/mine"), join(room.project, "landed.txt")],
    ];
    const present = () => [...going, ...staying].filter((path) => fs.lstatSync(path, { throwIfNoEntry: false }));

    expect(await room.ok(["gc", "--dry-run"])).toMatch(
      /^would reclaim .*\nchecked 7 of 8 areas[\s\S]*would remove landed[\s\S]*kept dirty: it has uncommitted[\s\S]*would remove 1 entry/,
    );
    expect(present()).toEqual([...going, ...staying]);
    expect(await room.json(["gc"])).toMatchObject({
      ...{ scope: "room", dry_run: false, older_than_secs: 604_800, store_maintenance: "done" },
      worktrees: { removed: [{ name: "landed", branch_deleted: true }], kept: [{ reasons: ["uncommitted_changes"] }] },
      ...{
        trash: { entries_removed: 1 },
        temps: { files_removed: 1, bytes_removed: 5 },
        event_log: { files_removed: 2 },
      },
    });
    expect(present()).toEqual(staying);
    expect(await room.sh("git for-each-ref refs/rimz")).not.toContain("old");
    expect((await room.json(["gc", "--older-than", "1d"])).temps.files_removed).toBe(1);
    expect((await room.cli(["gc", "--older-than", "0s"])).exitCode).toBe(2);

    const terminal = new Terminal(room, [room.rimz, "gc"]);
    await terminal.shows(/✓ database +sound/);
    expect([await terminal.process.exited, terminal.screen().includes("sweeping")]).toEqual([0, false]);
  });

  test("removes a room only once its project has been seen missing for 30 days, and none that is not ours", async () => {
    await using box = new TestRepository();
    expect(await box.ok(["gc"])).toMatch(/worktrees +skipped — no rimz store here/);
    const home = join(box.home, ".rimz");
    expect(fs.existsSync(home)).toBe(false);
    const roomOf = (name: string, missingDays?: number, quietDays = 90) => {
      const root = join(box.home, name);
      const state = ensureStateDirectory(home, { id: workspaceId(root), root });
      box.write(join(state, "shared/history"), name);
      aged(join(state, "rimz-room.json"), quietDays);
      if (missingDays) roomStamps(state).missing.set(Date.now() - missingDays * DAY_MS);
      return state;
    };
    const [gone, back, unseen] = [roomOf("gone", 31), roomOf("project", 31), roomOf("unseen")];
    const [linked, elsewhere] = [roomOf("linked", 31), join(box.home, "elsewhere")];
    fs.renameSync(linked, elsewhere);
    fs.symlinkSync(elsewhere, linked);
    const staying = [
      ...[back, unseen, roomOf("lately", 29), roomOf("used-since", 40, 5), join(linked, "shared/history")],
      aged(box.write(".rimz/ws/theirs-1a2b/x.tmp-1234567890abcdef", "the original's"), 90),
      box.write(".rimz/ws/torn-1a2b/rimz-room.json", "{"),
    ];

    await box.ok(["gc"]);
    await box.ok(["gc", "--all", "--dry-run"]);
    expect([fs.existsSync(gone), roomStamps(unseen).missing.read()]).toEqual([true, undefined]);
    const { workspaces } = await box.json(["gc", "--all"]);
    expect(workspaces.removed).toMatchObject([{ project_root: join(box.home, "gone"), reason: "project_root_gone" }]);
    expect([workspaces.missing.length, workspaces.retained_unreadable.length]).toEqual([3, 2]);
    expect([gone, ...staying].filter((path) => fs.existsSync(path))).toEqual(staying);
    expect([roomStamps(back).missing.read(), roomStamps(unseen).missing.read()]).toEqual([
      undefined,
      expect.any(Number),
    ]);

    const daily = () => box.ok(["workspace", "daily-sweep"]);
    expect([await daily(), await daily()]).toEqual([
      expect.stringContaining("· machine"),
      expect.stringContaining("· room"),
    ]);
  });
});

describe.skipIf(missing("tmux", "git"))("a room's store", () => {
  test("has its event log rotated, and follows its project to a new place", async () => {
    await using room = await new TestRepository().open();
    const agent = await room.launch("scripted", "--name", "coder");
    await send(room, ["@coder", "[[say remembered]]"]);
    await room.reaches(agent.id, "success");
    const rotate = (...flags: string[]) => room.ok(["workspace", "rotate-events", ...flags]);
    aged(room.write(join(room.state, "archive/events-1.jsonl.gz"), "old"), 15);
    expect(await rotate()).toMatch(/^event-log rotation skipped\n[\s\S]*1 archive \(3 B\)/);
    const [, archive] = /archive: +(.+)/.exec(await rotate("--max-bytes", "0"));
    const events = Buffer.from(Bun.gunzipSync(fs.readFileSync(archive)))
      .toString()
      .trim()
      .split("\n");
    expect(JSON.parse(events.at(-1))).toMatchObject({ agent: agent.id, status: "success" });
    expect(await rotate("--max-bytes", "0")).toMatch(/skipped\n +events: +0/);
    expect((await room.agent(agent.id)).status).toBe("success");

    await room.landedTree("feature");
    await room.sh("echo draft >draft.txt", "feature");
    await room.ok(["worktree", "remove", "feature", "--force"]);
    const [from, to] = [room.project, join(room.home, "moved")];
    expect(await room.refusal("workspace", "migrate", from, to)).toContain("is not a directory");
    expect(await room.refusal("workspace", "migrate", to, room.bin)).toContain("has no room");
    expect(await room.refusal("workspace", "migrate", from, from)).toContain("already has a room");
    expect(await room.refusal("workspace", "migrate", from, room.bin)).toContain("still running");
    await closeRoom(room);
    fs.renameSync(from, to);
    const there = { cwd: to };
    expect(await room.ok(["workspace", "migrate", from, "."], there)).toMatch(
      /^migrated ws_\w+ -> ws_[\s\S]*messages: 1\n/,
    );
    expect(await room.json(["list", "--all"], there)).toMatchObject([{ project_root: to }]);
    await room.ok(["start", "--no-attach"], there);
    expect(await room.ok(["transcript", "--all"], there)).toContain("remembered");
    expect(JSON.stringify((await room.json(["agents", "show", agent.id], there)).agent.placement)).toContain(to);
    await room.ok(["worktree", "restore", "feature"], there);
    expect(await room.sh("git status --short", "feature")).toBe("?? draft.txt");
  });
});
