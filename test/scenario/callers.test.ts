import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { copyCheckout } from "../rig/install.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { CHECKOUT, Sandbox } from "../rig/sandbox.ts";

describe.skipIf(missing("tmux"))("an agent caller", () => {
  test("changes ordinary settings, and none that limit it", async () => {
    await using room = await new TestRoom().open();
    const env = { RIMZ_AGENT_ID: (await room.launch("scripted")).id };
    await room.ok(["config", "set", "agents.max-chain-length", "1"]);
    await room.ok(["config", "set", "agents.placement", "tab"], { env });
    for (const args of [
      ["set", "agents.max-chain-length", "9"],
      ["init", "--force"],
    ]) {
      expect(await room.cli(["config", ...args], { env })).toMatchObject({
        exitCode: 1,
        stderr: expect.stringMatching(/an agent cannot .*\n.*ask the user/),
      });
    }
    const shell = await room.shell();
    await room.type(shell, "rimz config set agents.max-chain-length 2");
    await room.shows(shell, /= 2 {2}\(was 1\)/);
  });
});

test.skipIf(process.platform !== "linux" || missing("bwrap"))(
  "a sandboxed agent runs the last build while the source has changed",
  async () => {
    await using sandbox = new Sandbox();
    delete sandbox.env.RIMZ_BUILDS;
    const root = copyCheckout(sandbox);
    symlinkSync(`${CHECKOUT}/node_modules`, `${root}/node_modules`);
    sandbox.rimz = `${root}/bin/rimz`;
    const env = { RIMZ_MAILBOX: "/mailbox" };
    sandbox.write(`${root}/src/cli/main.ts`, 'console.log("one")');
    expect(await sandbox.ok([])).toBe("one\n");
    sandbox.write(`${root}/src/cli/main.ts`, 'console.log("two")');
    const confined = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", sandbox.rimz];
    expect(await sandbox.run(confined, { env })).toMatchObject({ exitCode: 0, stdout: "one\n" });
    expect(await sandbox.ok([], { env })).toBe("two\n");
  },
);
