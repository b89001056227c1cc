import { expect, test } from "bun:test";
import { readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { copyCheckout, installPackage } from "../rig/install.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { CHECKOUT, Sandbox } from "../rig/sandbox.ts";

test.skipIf(missing("tmux")).each(["tarball", "git"] as const)(
  "installed from a %s source, rimz runs a room with the checkout gone",
  async (from) => {
    await using sandbox = new TestRoom();
    const checkout = copyCheckout(sandbox);
    await installPackage(sandbox, from, checkout);
    rmSync(checkout, { recursive: true });

    expect(realpathSync(sandbox.rimz)).toStartWith(sandbox.home);
    expect(await sandbox.cli(["ping"])).toEqual({ exitCode: 0, stdout: "ok\n", stderr: "" });
    await sandbox.open();
    await sandbox.type(await sandbox.shell(), "rimz agents scripted '[[ask Installed?]]'");
    await sandbox.sidebarShows(/\? scripted.*\n.*Installed\?/);
  },
);

test("a reinstall of the same version runs the new code", async () => {
  await using sandbox = new Sandbox();
  const checkout = copyCheckout(sandbox);
  await installPackage(sandbox, "tarball", checkout);
  expect(await sandbox.ok(["ping"])).toBe("ok\n");

  const ping = join(checkout, "src/cli/ping.ts");
  sandbox.write(ping, sandbox.read(ping).replace('"ok"', '"no"'));
  await installPackage(sandbox, "tarball", checkout);
  expect(await sandbox.ok(["ping"])).toBe("no\n");
});

test.each(["package-lock.json", "test/agents/package-lock.json"])("%s names no registry", (lockfile) => {
  expect(readFileSync(join(CHECKOUT, lockfile), "utf8")).not.toContain('"resolved"');
});
