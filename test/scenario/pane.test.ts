import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import type { CardJson } from "../../src/cards/json.ts";
import { missing } from "../rig/programs.ts";
import { paneOf, TestRoom } from "../rig/room.ts";

describe.skipIf(missing("tmux"))("rimz pane", () => {
  let room: TestRoom;
  let coder: CardJson;
  let shell: string;
  let asPeer: { env: Record<string, string> };

  beforeAll(async () => {
    room = await new TestRoom().open();
    shell = await room.shell();
    coder = await room.launch("scripted", "--name", "coder", "--new-tab");
    asPeer = { env: { RIMZ_AGENT_ID: (await room.launch("scripted", "--name", "peer", "--new-tab")).id } };
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("lists each tab's panes, and marks the caller's", async () => {
    const { session, mux, tabs } = await room.json(["pane", "list"], asPeer);
    expect([session, mux]).toEqual([room.session, "tmux"]);
    const kinds = tabs.map(({ panes }) => panes.map(({ kind, self }) => `${kind}${self ? "!" : ""}`).join(" "));
    expect(kinds).toEqual(["sidebar process", "sidebar agent", "sidebar agent!"]);
    expect(tabs[1].panes[1]).toMatchObject({
      pane_id: coder.placement.pane,
      cwd: room.project,
      agent: { handle: "@coder" },
    });
    expect(await room.ok(["pane", "list"], asPeer)).toMatch(
      /AGENT +STATUS +CWD +PANE\n[\s\S]*@peer +idle +~\/project +tmux:%\d+ \(self\)/,
    );
  });

  test("types text as it is, then keys, then Enter, and captures the result", async () => {
    const line = String.raw`seq 1 200; printf '\033[31m%s\033[m\n' 'é;$HOME#{pane_id}'x`;
    await room.ok(["pane", "send", `tmux:${shell}`, line, "--key", "backspace", "--enter"]);
    await room.shows(shell, /^é;\$HOME#\{pane_id\}$/m);
    const { lines } = await room.json(["pane", "capture", shell]);
    expect(lines).toContain("200");
    expect(lines).not.toContain("2");
    expect(await room.ok(["pane", "capture", shell, "--lines", "500"])).toContain("\n2\n");
    expect(await room.ok(["pane", "capture", shell, "--ansi"])).toContain("\x1b[31mé");
    await room.sidebarShows(/coder/);
    expect(await room.ok(["pane", "capture", "sidebar"])).toContain("coder");
  });

  test("jumps to another tab", async () => {
    await room.ok(["pane", "focus", "@coder"]);
    await room.focusIsOn(coder);
  });

  test("refuses a pane of another session untouched, and a send of nothing", async () => {
    const other = await room.tmux("new-session", "-dPF", "#{pane_id}", "-s", "other", "cat");
    for (const args of [
      ["send", `tmux:${other}`, "x"],
      ["capture", other],
      ["focus", `tmux:${other}`],
    ])
      expect(await room.cli(["pane", ...args])).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining("no pane of this room"),
      });
    expect((await room.screen(other)).trim()).toBe("");
    for (const args of [[], ["--key", "f13"]])
      expect((await room.cli(["pane", "send", shell, ...args])).exitCode).toBe(2);
  });

  test.each(["run rm -rf build", "plan Rewrite it"])("lets only the user decide on [[%s]]", async (step) => {
    await room.ok(["pane", "send", "@coder", `[[${step}]]`, "--enter"], asPeer);
    await room.reaches("@coder", "waiting");
    for (const target of ["@coder", paneOf(coder)]) {
      const refused = await room.cli(["pane", "send", target, "y", "--enter"], asPeer);
      expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("waits for a decision") });
    }
    await room.shows(coder, /\[y\/n\]:\s*$/);
    await room.ok(["pane", "send", "@coder", "y", "--enter"]);
    await room.reaches("@coder", "success");
  });

  test("lets an agent answer a question, and stops it at a permission that opens midway", async () => {
    await room.type(coder, "[[ask Which?]] [[run make]]");
    await room.reaches("@coder", "waiting");
    const keys = Array(100).fill(["--key", "left"]).flat();
    const result = await room.cli(["pane", "send", "@coder", "blue\r", ...keys, "--enter"], asPeer);
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("only a part was typed") });
    await room.shows(coder, /Going with: blue[\s\S]*\[y\/n\]:\s*$/);
  });

  test("does not type again after the server was killed in the middle", async () => {
    const pane = await room.tmux("new-window", "-dPF", "#{pane_id}", "-t", `=${room.session}:`, "cat");
    const sending = room.cli(["pane", "send", pane, "once", ...Array(100).fill(["--key", "escape"]).flat()]);
    await room.shows(pane, /once/);
    for (const pid of room.servers()) process.kill(pid, "SIGKILL");
    expect(await sending).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("restarted") });
    expect((await room.screen(pane)).match(/once/g)).toHaveLength(1);
  });
});
