import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hookCommand } from "../../src/adapters/hook-command.ts";
import { installHookScript } from "../../src/spool/hook-script.ts";
import { listSpool } from "../../src/spool/open-rooms.ts";
import { missing } from "../rig/programs.ts";
import { Sandbox } from "../rig/sandbox.ts";

const PANE = { kind: "claude", route: "pane" } as const;
const ALL = { kind: "codex", route: "all" } as const;
const SILENT = { exitCode: 0, stdout: "", stderr: "" };
// More than a pipe holds, so that a hook which left its input unread would break the agent's write.
const PAYLOAD = JSON.stringify({ text: "x".repeat(300_000) });

function makeSpool(box: Sandbox, name: string) {
  const directory = join(box.home, name);
  mkdirSync(join(directory, "p"), { recursive: true });
  return {
    directory,
    payloads: () => readdirSync(join(directory, "p")).map((file) => box.read(join(directory, "p", file))),
  };
}

for (const shell of ["sh", "bash", "zsh", "fish"]) {
  describe.skipIf(missing(shell))(`the hook command, run by ${shell}`, () => {
    const run = (box: Sandbox, command: string, env = {}) => box.run([shell, "-c", command], { stdin: PAYLOAD, env });

    test("exits 0 in silence when RimZ is deleted, outside a room, and when its room is gone", async () => {
      await using box = new Sandbox({ git: false });
      for (const reporter of [PANE, ALL]) expect(await run(box, hookCommand(reporter))).toEqual(SILENT);
      installHookScript(join(box.home, ".rimz"));
      for (const reporter of [PANE, ALL]) expect(await run(box, hookCommand(reporter))).toEqual(SILENT);
      expect(await run(box, hookCommand(PANE), { RIMZ_SPOOL: join(box.home, "gone") })).toEqual(SILENT);
    });

    test("stores the payload with no server, and hands it on to a wrapped command", async () => {
      await using box = new Sandbox({ git: false });
      installHookScript(join(box.home, ".rimz"));
      const spool = makeSpool(box, "my room's spool");
      const env = { RIMZ_SPOOL: spool.directory, TMUX_PANE: "%7" };
      expect(await run(box, hookCommand(PANE), env)).toEqual(SILENT);
      expect(box.read(join(spool.directory, "log"))).toMatch(/^ \d+\.0 claude pane \d+ - %7\n$/);
      for (const place of [env, {}]) {
        const wrapped = await run(box, hookCommand(PANE, "wc -c | tr -d ' '; echo 'it is' >&2; exit 3"), place);
        expect(wrapped).toEqual({ exitCode: 3, stdout: `${PAYLOAD.length}\n`, stderr: "it is\n" });
      }
      expect(spool.payloads()).toEqual([PAYLOAD, PAYLOAD]);
    });
  });
}

test("a report that cannot know its room reaches every open one, and no dead one", async () => {
  await using box = new Sandbox({ git: false });
  const home = join(box.home, ".rimz");
  installHookScript(home);
  const rooms = [process.pid, process.pid, 2 ** 22 + 1].map((muxPid, index) => {
    const spool = makeSpool(box, `room${index}`);
    listSpool(home, { name: `room${index}`, spool: spool.directory, muxPid });
    return spool;
  });
  expect(await box.run(["sh", "-c", hookCommand(ALL)], { stdin: PAYLOAD })).toEqual(SILENT);
  expect(rooms.map((room) => room.payloads())).toEqual([[PAYLOAD], [PAYLOAD], []]);
  for (const { directory } of rooms.slice(0, 2))
    expect(box.read(join(directory, "log"))).toMatch(/^ \d+\.0 codex all /);
});
