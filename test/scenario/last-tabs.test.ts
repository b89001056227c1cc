import { describe, expect, test } from "bun:test";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { until } from "../rig/wait.ts";

describe.skipIf(missing("tmux"))("a room whose tabs all empty at once", () => {
  const endings: Record<string, (room: TestRoom) => Promise<unknown>> = {
    "its agents are stopped": (room) => room.cli(["agents", "stop", "@all"]),
    async "their panes close while the server is frozen"(room) {
      const servers = room.servers();
      for (const pid of servers) process.kill(pid, "SIGSTOP");
      for (const { id, sidebar } of await room.panes()) if (!sidebar) await room.tmux("kill-pane", "-t", id);
      for (const pid of servers) process.kill(pid, "SIGCONT");
    },
  };

  test.each(Object.keys(endings))("leaves the user's own session when %s", async (ending) => {
    await using room = await new TestRoom().open();
    await room.tmux("new-session", "-d", "-s", "own");
    const shell = await room.shell();
    for (let tab = 0; tab < 3; tab++) await room.launch("scripted");
    await room.tmux("kill-pane", "-t", shell);
    await until("the first tab to close", async () => (await room.tabNames()).length === 3);
    await room.tmux("select-window", "-t", `=${room.session}:^`);
    await endings[ending](room);
    await until("the server to leave", () => room.servers().length === 0);
    expect(await room.tmux("list-sessions", "-F", "#{session_name}")).toBe("own");
  });
});
