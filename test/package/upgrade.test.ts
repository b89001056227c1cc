import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readlinkSync, realpathSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import type { CardJson } from "../../src/cards/json.ts";
import { processTable } from "../../src/os/process-table.ts";
import { readSuccession } from "../../src/room/succession.ts";
import { copyCheckout, installPackage, npmEnvironment } from "../rig/install.ts";
import { missing } from "../rig/programs.ts";
import { TestRoom } from "../rig/room.ts";
import { CHECKOUT } from "../rig/sandbox.ts";
import { until } from "../rig/wait.ts";

const SLOW = 120_000;
const SCHEMAS = "export const schemas = [";
const MIGRATION = `${SCHEMAS}{ feature: "later", migrations: ["CREATE TABLE later (x)"] },`;

describe.skipIf(process.platform !== "linux" || missing("tmux") || missing("bwrap"))(
  "an upgrade between packed builds",
  () => {
    const room = new TestRoom();
    const builds = room.env.RIMZ_BUILDS;
    const env = npmEnvironment();
    let checkout: string;
    let busy: CardJson;
    let mailbox: string;
    let reported = 0;

    const edit = (file: string, from: string | RegExp, to: string) => {
      const text = room.read(resolve(checkout, file));
      expect(text).toMatch(from);
      room.write(resolve(checkout, file), text.replace(from, to));
    };
    const listPanes = () => room.tmux("list-panes", "-s", "-t", `=${room.session}:`, "-F", "#{pane_id} #{pane_pid}");
    const served = () => readSuccession(room.state).current?.build.version;
    const hasMigrated = () => {
      using db = new Database(join(room.state, "room.db"), { readonly: true });
      return db.query("SELECT 1 FROM sqlite_master WHERE name = 'later'").get() !== null;
    };

    /** Runs `change` while hooks report, commands call, and three waits, a stream and a queued message are open. */
    async function underLoad<Result>(change: () => Promise<Result>): Promise<Result> {
      const asker = await room.launch("scripted", "--new-tab");
      const sender = room.cli(["message", `@${asker.pet_name}`, "[[ask Go on?]] [[say carried on]]", "--wait"]);
      await room.reaches(asker.id, "waiting");
      const panes = await listPanes();
      const waiter = room.cli(["agents", "wait", asker.id]);
      const sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", mailbox, mailbox];
      const confined = room.run([...sandbox, room.rimz, "agents", "wait", asker.id], {
        env: { RIMZ_MAILBOX: mailbox },
      });
      const stream = Bun.spawn([room.rimz, "transcript", asker.id, "--follow"], { cwd: room.project, env: room.env });
      let streamed = "";
      const reading = Array.fromAsync(stream.stdout, (chunk) => (streamed += Buffer.from(chunk)));
      await until("the stream to open", () => streamed.includes("Go on?"));
      await room.ok(["message", `@${asker.pet_name}`, "[[say got the message]]"]);
      await until("the mailbox's wait", () => readdirSync(mailbox).some((name) => name.endsWith(".taken")));

      let isChanging = true;
      const hooks = (async () => {
        for (; isChanging; await Bun.sleep(5)) {
          await room.report(busy, { type: "tool_started", tool: "Load", call: String(reported++) });
        }
      })();
      const calls = (async () => {
        for (; isChanging; await Bun.sleep(300)) await room.agents();
      })();
      const result = await change().finally(() => (isChanging = false));
      await Promise.all([hooks, calls]);

      expect((await room.agent(busy.id)).stats.tool_calls).toEqual({ Load: reported });
      expect(await listPanes()).toBe(panes);
      expect((await room.agent(asker.id)).pid).toBe(asker.pid);
      await room.type(asker, "yes");
      expect(await waiter).toMatchObject({ exitCode: 0 });
      expect(await confined).toMatchObject({ exitCode: 0 });
      expect(await sender).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("carried on") });
      await until("the stream to go on", () => /^│ +got the message/m.test(streamed), { describe: () => streamed });
      expect(streamed.match(/^│ +carried on/gm)).toHaveLength(1);
      stream.kill();
      await reading;
      return result;
    }

    beforeAll(async () => {
      checkout = copyCheckout(room, "my clone");
      await installPackage(room, "tarball", checkout);
      await room.open();
      busy = await room.launch("scripted");
      // Only a Codex gets a mailbox, and any program of that name will do to keep one open.
      room.write(join(room.bin, "codex"), '#!/bin/sh\n[ "$1" = --version ] || exec sleep 600\n', 0o755);
      mailbox = join(room.state, "mail", (await room.launch("codex")).id);
    }, SLOW);
    afterAll(() => room[Symbol.asyncDispose]());

    test("update wants a source, and takes no registry's package, no stranger's and no agent's word", async () => {
      const refuses = async (args: string[], reason: RegExp, more = {}) =>
        expect((await room.cli(["update", ...args], { env: { ...env, ...more } })).stderr).toMatch(reason);
      await refuses([], /--from SPEC/);
      await refuses(["--from", "rimz@latest"], /registry's package/);
      await refuses(["--from", checkout], /an agent cannot update/, { RIMZ_AGENT_ID: busy.id });
      room.write("namesake/package.json", '{ "name": "rimz", "version": "9.0.0" }');
      await refuses(["--from", "~/namesake"], /is not RimZ/);
      expect((await room.run([join(CHECKOUT, "bin/rimz"), "update"], { env: { RIMZ_BUILDS: builds } })).stderr).toMatch(
        /checkout/,
      );
      expect(await room.ok(["reload", "--repair"])).toMatch(/already current.*healthy/s);
    });

    test(
      "a version that does not compile is not installed",
      async () => {
        const broken = copyCheckout(room, "broken");
        room.write(join(broken, "src/cli/ping.ts"), "export const = ;");
        const updated = await room.cli(["update", "--from", broken], { env });
        expect(updated).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("nothing was changed") });
        expect(await room.ok(["ping"])).toBe("ok\n");
        expect(readdirSync(join(room.rimz, "../../lib/node_modules"))).toEqual(["rimz"]);
      },
      SLOW,
    );

    test(
      "a build that is killed after its migrations leaves the old one running, and one that throws says why",
      async () => {
        const faulty = copyCheckout(room, "faulty");
        symlinkSync(join(CHECKOUT, "node_modules"), join(faulty, "node_modules"));
        const rimz = join(faulty, "bin/rimz");
        edit(join(faulty, "src/server/features.ts"), SCHEMAS, MIGRATION);
        // The pause lets reports arrive, and be applied to the migrated store.
        const fault = `await agents.start(); await Bun.sleep(400);
        if (await Bun.file(env.HOME + "/throws").exists()) throw new Error("a planted fault");
        process.kill(process.pid, "SIGKILL");`;
        edit(join(faulty, "src/server/features.ts"), "await agents.start();", fault);

        await underLoad(async () => {
          expect(await room.run([rimz, "agents", "list"])).toMatchObject({ exitCode: 0 });
          const [server] = await until("one server", () => room.servers().length === 1 && room.servers());
          expect(await room.run([rimz, "agents", "list"])).toMatchObject({ exitCode: 0 });
          expect(room.servers()).toContain(server);
          room.write("throws", "");
          expect(await room.run([rimz, "reload"])).toMatchObject({
            exitCode: 1,
            stderr: expect.stringContaining("still runs: a planted fault"),
          });
        });
        expect(room.serverLog().match(/did not start/g)).toHaveLength(2);
        expect(hasMigrated()).toBe(false);
        expect(readlinkSync(join(room.state, "bin/rimz"))).toBe(realpathSync(room.rimz));
      },
      SLOW,
    );

    test(
      "a new version takes over under load with nothing lost, and the old one does not take it back",
      async () => {
        const old = readlinkSync(join(room.state, "server.current"));
        edit("src/server/features.ts", SCHEMAS, MIGRATION);
        edit("src/spool/hook.sh", /^/, "# Of the new build.\n");
        edit("package.json", /"version": ".*"/, '"version": "99.0.0"');
        await room.run(["sh", "-c", "git init -q && git add -A && git commit -qm new && git tag v99"], {
          cwd: checkout,
        });
        const updated = await underLoad(() => room.cli(["update", "--from", checkout, "--version", "v99"], { env }));
        expect(updated).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/to 99\.0\.0\.\n.*sidebars/) });
        expect([served(), hasMigrated()]).toEqual(["99.0.0", true]);
        expect(existsSync(join(room.state, "room.db.before"))).toBe(false);
        expect(room.read(".rimz/bin/hook")).toStartWith("# Of the new build.");
        const shell = await room.shell();
        await room.type(shell, "rimz --version");
        await room.shows(shell, /99\.0\.0/);

        expect((await room.run([old, "reload"])).stdout).toMatch(/Left on a newer build/);
        // With no server left, it is the old build that starts one.
        const [server = 0] = await until("one server", () => room.servers().length === 1 && room.servers());
        for (const pid of [processTable.info(server).parent, server]) process.kill(pid, "SIGKILL");
        expect(await room.run([old, "agents", "list"])).toMatchObject({ exitCode: 0 });
        expect(served()).toBe("99.0.0");
        expect(await room.ok(["update"], { env })).toBe("rimz 99.0.0 is up to date.\n");
      },
      SLOW,
    );
  },
);
