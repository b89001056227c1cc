import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { readTitle } from "../../src/adapters/codex/title.ts";
import { readText } from "../../src/os/files.ts";
import { AgentPane } from "../rig/agent-pane.ts";
import { missing } from "../rig/programs.ts";
import { realAgents } from "../rig/real-agents.ts";
import { reviewHooks } from "../rig/real-room.ts";
import { Sandbox } from "../rig/sandbox.ts";
import { until } from "../rig/wait.ts";

/** The spool of an open room, and a function that waits for a report in it. */
function openSpool(sandbox: Sandbox) {
  const spool = join(sandbox.home, "spool");
  for (const folder of ["spool/p", ".rimz/open"]) mkdirSync(join(sandbox.home, folder), { recursive: true });
  symlinkSync(spool, join(sandbox.home, `.rimz/open/${process.pid}.room`));
  const reports = () =>
    (readText(join(spool, "log")) ?? "")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(sandbox.read(join(spool, "p", line.trim().split(" ")[0]))));
  const reported = (look: (payload) => unknown) =>
    until("a report", () => reports().find(look), { describe: () => JSON.stringify(reports()) });
  return { spool, reported };
}

const usersHookRan = (sandbox: Sandbox) =>
  until("the user's hook", () => readText(join(sandbox.home, "mine"))?.includes("last_assistant_message"));

describe.skipIf(missing("tmux"))("installed hooks", () => {
  test("Claude reports, and still runs the user's hook and statusline", async () => {
    await using sandbox = new Sandbox();
    await using _model = realAgents(sandbox);
    const { spool, reported } = openSpool(sandbox);
    const before = JSON.stringify({
      ...JSON.parse(sandbox.read(".claude/settings.json")),
      hooks: { Stop: [{ hooks: [{ type: "command", command: "cat >~/mine" }] }] },
      statusLine: { type: "command", command: `echo "my line: $(grep -o 'context_window_size')"` },
    });
    sandbox.write(".claude/settings.json", before);
    await sandbox.ok(["hooks", "install", "claude"]);

    const pane = await AgentPane.open(sandbox, `RIMZ_SPOOL=${spool} claude`);
    await pane.submit("[[say hello]]");
    expect(await reported((payload) => payload.hook_event_name === "Stop")).toMatchObject({
      last_assistant_message: "hello",
    });
    await reported((payload) => payload.cost?.total_cost_usd > 0);
    await usersHookRan(sandbox);
    await pane.shows(/my line: context_window_size/);

    await sandbox.ok(["hooks", "uninstall"]);
    expect(sandbox.read(".claude/settings.json")).toBe(before);
  });

  test("Codex on its shared daemon asks for trust, reports, names its thread, and runs the user's hook", async () => {
    await using sandbox = new Sandbox();
    await using _model = realAgents(sandbox, { daemon: true });
    const { reported } = openSpool(sandbox);
    const theirs = `
[tui]
terminal_title = ["project-name", "activity"] # mine

[[hooks.Stop]]
[[hooks.Stop.hooks]]
type = "command"
command = "cat >~/mine"
`;
    const file = sandbox.write(".codex/config.toml", sandbox.read(".codex/config.toml") + theirs);
    const start = async () => reviewHooks(await AgentPane.open(sandbox, "codex"), "Trust all");
    await (await start()).submit("[[say first]]");
    await usersHookRan(sandbox);
    const before = sandbox.read(file);
    sandbox.write("mine", "");

    await sandbox.ok(["hooks", "install", "codex"]);
    expect(parse(sandbox.read(file)).hooks.state).toEqual(parse(before).hooks.state);
    const pane = await start();
    await pane.submit("[[risky true]] [[say hello]]");
    const { session_id } = await reported((payload) => payload.hook_event_name === "PermissionRequest");
    const titled = (level: string) =>
      until(
        `a title that reads ${level}`,
        async () => {
          const title = readTitle(await pane.title());
          return title.level === level && session_id.startsWith(title.session);
        },
        { describe: () => pane.title() },
      );
    await titled("waiting");
    await pane.choose(/Yes/);
    expect(await reported((payload) => payload.hook_event_name === "Stop")).toMatchObject({
      session_id,
      last_assistant_message: "hello",
    });
    await titled("ready");
    await usersHookRan(sandbox);

    await sandbox.ok(["hooks", "uninstall"]);
    // Codex counts its starts in this file.
    const uncounted = (text: string) => text.replace(/ = \d+$/gm, "");
    expect(uncounted(sandbox.read(file))).toBe(uncounted(before));
  });
});
