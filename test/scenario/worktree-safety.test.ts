import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkoutsOf } from "../../src/git/checkout.ts";
import { excludePatterns } from "../../src/git/exclude.ts";
import { CheckoutGit } from "../../src/git/git.ts";
import { readStanding } from "../../src/git/standing.ts";
import { writeJournal } from "../../src/worktrees/journal.ts";
import { TestRepository } from "../rig/repository.ts";

const SUBMODULE = "git -c protocol.file.allow=always submodule -q";
/** Has the repository here leave a mark when Git reads its file `f`, which keeps its size so that Git must. */
const PLANT = `git config filter.m.clean 'touch ~/ran; cat'; git config core.fsmonitor 'touch ~/ran; false'
  echo '* filter=m' >.gitattributes; echo 2 >f`;

async function withSubmodule(): Promise<TestRepository> {
  const box = new TestRepository();
  await box.sh(`git init -q ~/lib; (cd ~/lib; save f 1); ${SUBMODULE} add ~/lib lib; save f 1`);
  await box.ok(["worktree", "new", "a"]);
  return box;
}

test.each([
  ["a submodule's directory", `git clone -q ~/lib lib; cd lib; ${PLANT}`, "lib/f"],
  [
    "a rewritten .git",
    `git clone -q --bare . planted; echo 'gitdir: planted' >.git; git config core.bare false; git reset -q; ${PLANT}`,
    "f",
  ],
])("the settings of a repository in %s run nothing, and its files are kept", async (_, plant, file) => {
  await using box = await withSubmodule();
  await box.sh(`save ahead 1; ${plant}`, "a");
  const directories = checkoutsOf(box.project).get(box.pathOf("a"));
  const reading =
    directories && (await readStanding(new CheckoutGit(box.pathOf("a"), box.env, directories), undefined));
  expect(reading?.standing.ahead).toBe(1);
  expect(await box.json(["worktree", "list"])).toMatchObject([{ dirty: true }]);
  expect(await box.refusal("worktree", "remove", "a")).toContain("uncommitted changes");
  await box.ok(["worktree", "remove", "a", "--force"]);
  await box.ok(["worktree", "restore", "a"]);
  expect(await box.sh(`cat ${file}`, "a")).toBe("2");
  expect(existsSync(join(box.home, "ran"))).toBe(false);

  await box.sh("git status", "a");
  expect(existsSync(join(box.home, "ran"))).toBe(true);
});

test("a submodule is dirty by its own files", async () => {
  await using box = await withSubmodule();
  const dirtyAfter = async (script: string) => {
    await box.sh(script, "a");
    return (await box.json(["worktree", "list"]))[0].dirty;
  };
  expect(await dirtyAfter("echo 1 >lib/stray")).toBe(true);
  expect(await dirtyAfter(`rm lib/stray; ${SUBMODULE} update --init`)).toBe(false);
  expect(await dirtyAfter("echo 1 >lib/new")).toBe(true);
  expect(await dirtyAfter("rm lib/new; echo 2 >lib/f")).toBe(true);
  expect(await box.refusal("worktree", "remove", "a")).toContain("uncommitted changes");
});

test("what only our own lines ignore is kept, and real files at a link's path are dirty", async () => {
  await using box = new TestRepository();
  await box.sh("save .gitignore deps; mkdir data deps");
  await box.landedTree("a");
  await box.sh("printf 'data\\ndeps\\n' >.worktreelink");
  await box.ok(["worktree", "new", "linked"]);
  excludePatterns(box.repository.common, ["/notes/"]);
  await box.sh("mkdir deps notes; echo 1 >deps/f; echo 2 >notes/f", "a");
  expect(await box.json(["worktree", "list"])).toMatchObject([{ dirty: false }, { dirty: false }]);
  await box.sh("mkdir data; echo 3 >data/f", "a");
  expect(await box.ok(["worktree", "sweep"])).toContain("kept a: it has uncommitted changes");
  expect(await box.json(["worktree", "remove", "a", "--force"])).toMatchObject({ left_out: ["deps"] });
  await box.ok(["worktree", "restore", "a"]);
  expect(await box.sh("cat notes/f data/f", "a")).toBe("2\n3");
});

test("a sweep leaves a hand-made tree that is away", async () => {
  await using box = new TestRepository();
  await box.sh("git worktree add -q --detach ~/hand; (cd ~/hand; save f 1); mv ~/hand ~/away");
  await box.ok(["worktree", "sweep"]);
  expect(await box.sh("mv ~/away ~/hand; git -C ~/hand show HEAD:f")).toBe("1");
});

test("a picked commit has landed, and an amendment of its white space has not", async () => {
  await using box = new TestRepository();
  await box.sh("save f 'if a:'");
  await box.ok(["worktree", "new", "a"]);
  await box.sh("echo 'y()' >>f; git commit -qam y", "a");
  await box.sh("save other 1; git cherry-pick a; save f rewritten");
  expect(await box.json(["worktree", "list"])).toMatchObject([{ landed: true }]);
  await box.sh("printf 'if a:\\n  y()\\n' >f; git commit -qam y --amend", "a");
  expect(await box.json(["worktree", "list"])).toMatchObject([{ landed: false }]);
});

test("a damaged record is one entry's trouble, unless its removal is still under way", async () => {
  await using box = new TestRepository();
  for (const name of ["a", "b"]) await box.landedTree(name);
  const { trash_id, path } = await box.json(["worktree", "remove", "a"]);
  const entry = join(box.repository.trashDirectory, trash_id);
  for (const damage of ["{", "null", '{"id":1}', ""]) {
    box.write(join(entry, "entry.json"), damage);
    await box.ok(["worktree", "remove", "b"]);
    expect(await box.cli(["worktree", "restore", "b"])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining(trash_id),
    });
  }
  const admin = join(box.repository.common, "worktrees/a");
  writeJournal(box.repository, { step: "remove", path, admin, aside: `${path}.aside`, entry });
  expect(await box.refusal("worktree", "sweep")).toContain("is damaged");
  expect(existsSync(join(entry, "files"))).toBe(true);
});

test("a board with content and no stage holds its tree", async () => {
  await using box = new TestRepository();
  await box.landedTree("a");
  excludePatterns(box.repository.common, ["/blackboard.md"]);
  await box.sh("echo '## Goal' >blackboard.md", "a");
  expect(await box.ok(["worktree", "sweep"])).toContain("kept a: its board has no stage yet");
  await box.sh("echo >blackboard.md", "a");
  expect(await box.ok(["worktree", "sweep"])).toContain("removed a");
});

test("an agent of another room keeps a tree, and a forced removal stops it", async () => {
  await using room = await new TestRepository().open();
  await room.sh("git init -q ~/two; cd ~/two; save f 1");
  const there = { cwd: join(room.home, "two") };
  await room.ok(["worktree", "new", "a"], there);
  await room.launch("scripted", "--cwd", `${there.cwd}-worktrees/a`);
  expect((await room.cli(["worktree", "remove", "a"], there)).stderr).toContain("in use by @");
  await room.ok(["worktree", "remove", "a", "--force"], there);
  expect(await room.ok(["agents", "list", "--all"])).not.toContain("scripted");
});
