import { describe, expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

const CONFIG = `set -g base-index 1
set -g pane-base-index 1
set -g prefix C-a
set -g renumber-windows on
set -g detach-on-destroy off
set -g pane-border-status top
set-hook -g window-linked 'set -gaF @linked "#{session_name};"'
`;

/** A tmux server that the user already runs, with settings and a session of their own. */
async function usersTmux(config = CONFIG) {
  const room = new TestRoom();
  room.write(".tmux.conf", config);
  await room.tmux("new-session", "-d", "-s", "mine");
  const settings = async () => {
    const listings = [
      ["show", "-s"],
      ["show", "-g"],
      ["show", "-gw"],
      ["show-hooks", "-g"],
      ["show-hooks", "-gw"],
      ["list-keys"],
      ["show-environment", "-g"],
      ["show", "-t", "mine"],
      ["list-sessions", "-F", "#S"],
    ];
    const shown = await Promise.all(listings.map((args) => room.tmux(...args)));
    return shown.join("\n").replace(/^@linked.*\n/m, "");
  };
  return { room, settings };
}

describe.skipIf(missing("tmux"))("on the user's own tmux server", () => {
  test("a room works under their settings, and the last room to end undoes all of ours", async () => {
    const { room, settings } = await usersTmux();
    await using _ = room;
    const before = await settings();
    await room.open();
    const other = join(room.home, "other");
    mkdirSync(other);
    await room.ok(["start", other, "--no-attach"]);
    const otherSession = (await room.json(["paths", "--root", other])).workspace_dir;

    const terminal = await room.attach();
    const asker = await room.launch("scripted:asker,scripted+term", "[[ask Which one?]]");
    await terminal.click(/Which one/);
    await room.focusIsOn(asker);
    terminal.type("\x1bp");
    await room.focusIsOn(await room.sidebar());
    terminal.type("\x1bp");
    await room.focusIsOn(asker);
    expect((await room.tmux("show", "-gv", "@linked")).split(";").filter((name) => name === room.session)).toHaveLength(
      2,
    );
    expect(await room.tmux("list-panes", "-s", "-t", "mine", "-F", "pane")).toBe("pane");

    await room.tmux("kill-session", "-t", otherSession);
    await until("the other room's server to leave", () => room.servers().length === 1);
    await room.tmux("new-window", "-t", `=${room.session}:`);
    await room.sidebarShows(/Which one/);

    await room.tmux("kill-session", "-t", room.session);
    await terminal.shows(/\[mine\]/);
    await until("our changes to be undone", () => room.servers().length === 0);
    expect(await settings()).toBe(before);
  });

  test("other sessions still get Alt+p", async () => {
    const { room } = await usersTmux();
    await using _ = room;
    await room.open();
    const terminal = new Terminal(room, ["tmux", "attach", "-t", "mine"]);
    await terminal.shows(/\[mine\]/);
    terminal.type("cat\r\x1bp");
    await terminal.shows(/\^\[p/);
  });

  test("a key that they have bound stays theirs, and another can be chosen while the room runs", async () => {
    const { room } = await usersTmux("bind -n M-p display-message theirs\n");
    await using _ = room;
    await room.open();
    expect(await room.tmux("list-keys", "-T", "root", "M-p")).toEndWith("display-message theirs");
    const terminal = await room.attach();
    expect(terminal.screen()).not.toContain("Alt+p");
    await room.ok(["config", "set", "sidebar.focus_key", "Ctrl+g"]);
    await terminal.shows(/Ctrl\+g/);
    await until("the key to be bound", async () => /root +C-g/.test(await room.tmux("list-keys", "-T", "root")));
    terminal.type("\x07");
    await room.focusIsOn(await room.sidebar());
  });

  test("hooks that their reloaded config wiped are back after the next attach", async () => {
    const { room } = await usersTmux();
    await using _ = room;
    await room.open();
    await room.tmux("source-file", join(room.home, ".tmux.conf"));
    expect(await room.tmux("show-hooks", "-g", "window-linked")).not.toContain("@rimz");
    await room.ok(["attach", "--print"]);
    expect(await room.tmux("show-hooks", "-g", "window-linked")).toMatch(/@linked.*\n.*@rimz/);
  });

  test("a person who lands in the helper session is sent on, and killing it does no harm", async () => {
    const { room } = await usersTmux();
    await using _ = room;
    await room.open();
    await new Terminal(room, ["tmux", "attach", "-t", "rimz-helper"]).shows(/\[mine\]/);
    await room.tmux("kill-session", "-t", "rimz-helper");
    await room.tmux("new-window", "-t", `=${room.session}:`);
    await room.sidebarShows(/No agents yet/);
  });

  test("a detached room outlives `destroy-unattached`, and dead panes that stay do not confuse it", async () => {
    await using room = new TestRoom();
    room.write(".tmux.conf", "set -g destroy-unattached on\nset -g remain-on-exit on\n");
    await room.open();
    const agent = await room.launch("scripted");
    await room.type(agent, "/exit");
    await room.reaches(agent.id, "ended");
    await room.sidebarShows(/0 agents/);
  });

  test("a session of the room's name that is not ours is left alone", async () => {
    await using room = new TestRoom();
    const { workspace_dir: name } = await room.json(["paths"]);
    await room.tmux("new-session", "-d", "-s", name);
    expect(await room.cli(["start"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("rename-session") });
    expect(await room.tmux("show", "-t", name)).toBe("");
  });
});
