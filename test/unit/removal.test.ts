import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ensureStateDirectory } from "../../src/room/record.ts";
import { workspaceId } from "../../src/room/workspace.ts";
import { oddHome, Removal } from "../../src/upkeep/removal.ts";
import { Sandbox } from "../rig/sandbox.ts";

describe("removal", () => {
  test.each(["", "rimz", "/", "//", "/.rimz", "/usr/", "/home/me", "/home/me/.", "/home", "/home/me/.rimz/.."])(
    "takes '%s' for an odd home",
    (home) => expect(oddHome(home, "/home/me/")).toBeString(),
  );

  test.each(["/home/me/.rimz", "/home/me-rimz", "/srv/rimz/"])("takes %s for a home", (home) => {
    expect(oddHome(home, "/home/me")).toBeUndefined();
  });

  test("refuses a home that is unset, or that a link makes odd", async () => {
    await using box = new Sandbox({ git: false });
    symlinkSync(box.home, join(box.directory, "link"));
    expect(() => new Removal({ RIMZ_HOME: "" })).toThrow("neither");
    expect(() => new Removal({ ...box.env, RIMZ_HOME: join(box.directory, "link") })).toThrow("your home directory");
  });

  test("deletes a tree and its links, but not what they lead to; a dry run only counts", async () => {
    await using box = new Sandbox({ git: false });
    const [cache, kept] = [join(box.home, ".rimz/cache"), box.write("project/kept", "mine")];
    box.write(".rimz/cache/locked/file", "12345");
    chmodSync(join(cache, "locked"), 0o500);
    symlinkSync(box.project, join(cache, "link"));
    const amount = { files: 2, bytes: 5 + box.project.length };
    expect(await new Removal(box.env, true).remove(cache)).toEqual(amount);
    await expect(new Removal(box.env).remove(join(cache, "link/kept"))).rejects.toThrow("is a link");
    expect(await new Removal(box.env).remove(cache)).toEqual(amount);
    expect([existsSync(cache), existsSync(kept)]).toEqual([false, true]);
  });

  test("leaves what is outside the home, and rooms that it did not write", async () => {
    await using box = new Sandbox({ git: false });
    const removal = new Removal(box.env);
    const theirs = box.write(".rimz/ws/theirs-1a2b/events.log", "theirs");
    const paths = [
      box.project,
      removal.home,
      `${removal.home}/../project`,
      theirs,
      `${theirs}/..`,
      `${removal.home}/ws`,
    ];
    for (const path of paths) await expect(removal.remove(join(path))).rejects.toThrow("left alone");
    const ours = ensureStateDirectory(removal.home, { id: workspaceId(box.project), root: box.project });
    await removal.remove(ours);
    expect([existsSync(ours), removal.removeIfEmpty(`${removal.home}/ws`), box.read(theirs)]).toEqual([
      false,
      false,
      "theirs",
    ]);
  });
});
