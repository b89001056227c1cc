import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { treeForLaunch } from "../../src/worktrees/for-launch.ts";
import { writeMark } from "../../src/worktrees/repository.ts";
import { TestRepository } from "../rig/repository.ts";

describe("rimz worktree new", () => {
  test("names, branches and bases", async () => {
    await using box = new TestRepository();
    await box.sh("git branch old; save a 1; git branch kept");
    expect(await box.ok(["worktree", "new", "fix/tax"])).toMatch(
      /^created fix\/tax\n +path +\S+\/fix-tax\n +branch +fix\/tax\n/,
    );
    await box.sh("save b 1", "fix-tax");
    const fromLinked = await box.json(["worktree", "new", "billing", "--branch", "wip/b"], {
      cwd: box.pathOf("fix-tax"),
    });
    expect(fromLinked).toMatchObject({
      branch: "wip/b",
      base_branch: "main",
      base_commit: await box.sh("git rev-parse main"),
    });
    expect(await box.json(["worktree", "new", "--base", "old"])).toMatchObject({
      name: expect.stringMatching(/^[a-z]+-[a-z]+$/),
      base_branch: "old",
    });
    await box.ok(["worktree", "new", "kept"]);
    expect(await box.ok(["worktree", "remove", "kept"])).toMatch(/branch kept +kept/);

    await box.sh("git worktree add -q ../project-worktrees/mine");
    expect(await box.ok(["worktree", "list"])).toMatch(
      /fix\/tax +fix\/tax +- +no +pending +~\/project-worktrees\/fix-tax/,
    );
    expect(await box.json(["worktree", "list"])).toHaveLength(3);
    for (const [args, said] of [
      [["new", "fix-tax"], "already exists"],
      [["new", "mine"], "already exists"],
      [["remove", "mine", "--force"], "made no worktree named mine"],
      [["new", "#x"], "leave the # out"],
      [["new", "../x"], "cannot name a worktree"],
      [["new", "x", "--branch", "a..b"], "cannot name a branch"],
      [["new", "x", "--branch", "main"], "is checked out in"],
      [["new", "x", "--base", "fresh"], "origin/HEAD is not a commit"],
      [["new", "kept", "--base", "old"], "the branch kept already exists"],
      [["list", "--root", box.bin], "not in a Git repository"],
    ] as const)
      expect(await box.refusal("worktree", ...args)).toContain(said);
  });

  test("seeds what the lists name, and nothing from or to outside the project", async () => {
    await using box = new TestRepository();
    box.write("outside/secret.json", "secret");
    await box.sh(`ln -s "$HOME/outside" trap; git add trap; save .env.example tracked; git branch stranger; git rm -q trap; git commit -qm safe
      mkdir -p trap config/a/b deps .hooks; echo 1 >trap/file; echo 1 >.env; echo 1 >config/a/b/x.local.json; echo 1 >config/y.json
      echo changed >.env.example; ln -s "$HOME/outside" out; ln -s "$HOME/outside/secret.json" .env.link
      printf '#!/bin/sh\ntouch "$HOME/ran"\n' >.hooks/post-checkout; chmod +x .hooks/post-checkout; git config core.hooksPath .hooks`);
    const outside = [
      "../outside/*",
      `${box.home}/outside`,
      "out/*",
      "out/secret.json",
      "{..,x}/outside/*",
      ".git/config",
    ];
    box.write(
      "project/.worktreeinclude",
      `\ufeff# local\r\n.env*\r\nconfig/**/*.local.json\r\ntrap\nmissing\n${outside.join("\n")}`,
    );
    box.write("project/.worktreelink", "deps/\nout\nconfig\n");

    const { stdout, stderr, exitCode } = await box.cli(["worktree", "new", "a", "--base", "stranger"]);
    expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: expect.stringMatching(/copied +2\n +linked +1\n/) });
    expect(await box.sh("git status --porcelain -uall; cat .env.example", "a")).toBe(
      "?? .env\n?? config/a/b/x.local.json\ntracked",
    );
    expect(readlinkSync(join(box.pathOf("a"), "deps"))).toBe(join(box.project, "deps"));
    expect(stderr).toContain("skipped missing of .worktreeinclude");
    expect(stderr).toContain("skipped .env.link: it is a symbolic link");
    expect(readdirSync(join(box.home, "outside"))).toEqual(["secret.json"]);
    expect(existsSync(join(box.home, "ran"))).toBe(false);
  });

  test("one that was killed after Git's part is finished by the next command", async () => {
    await using box = new TestRepository();
    box.write(
      join(box.bin, "git"),
      `#!/bin/sh\n${Bun.which("git")} "$@" || exit\ncase "$*" in *"worktree add"*) kill -9 $PPID; esac`,
      0o755,
    );
    expect((await box.cli(["worktree", "new", "a"])).exitCode).toBe(137);
    expect(await box.json(["worktree", "list"])).toMatchObject([{ name: "a", dirty: false }]);
  });

  test("simultaneous commands each get their tree, and one name goes to one", async () => {
    await using box = new TestRepository();
    const results = await Promise.all(["a", "b", "c", "a", "a"].map((name) => box.cli(["worktree", "new", name])));
    expect(results.filter(({ exitCode }) => exitCode === 0)).toHaveLength(3);
    expect(await box.json(["worktree", "list"])).toHaveLength(3);
  });
});

test("a new tree is not called merged, and can be removed from inside", async () => {
  await using box = new TestRepository();
  const { path } = await box.json(["worktree", "new", "a"]);
  expect(await box.ok(["worktree", "list"])).toMatch(/\na +a +- +no +- /);
  expect(await box.ok(["worktree", "remove", ".", "--force"], { cwd: path })).toMatch(
    /undo +cd \S+ && rimz worktree restore a/,
  );
});

test("a launch makes, reuses or asks", async () => {
  await using box = new TestRepository();
  const ask = (request: Partial<Parameters<typeof treeForLaunch>[1]>) =>
    treeForLaunch(box.repository, { roomRoot: box.project, agreed: [], ...request });
  const raced = await Promise.all(["fix/a", "fix/a", "fix/a"].map((name) => ask({ name })));
  expect(raced).toMatchObject(Array(3).fill({ path: box.pathOf("fix-a"), lane: "fix-a", owned: true }));
  expect(raced.filter((tree) => "created" in tree)).toHaveLength(1);
  const unnamed = await ask({ call: "one" });
  expect(unnamed).toMatchObject(await ask({ call: "one" }));

  await box.sh("git worktree add -q ../project-worktrees/mine");
  expect(await ask({ name: "mine" })).toMatchObject({ question: { id: "hand_made" } });
  expect(await ask({ name: "mine", agreed: ["hand_made"] })).toEqual({
    path: box.pathOf("mine"),
    lane: "mine",
    owned: false,
  });
  expect(await ask({ name: "b", roomRoot: box.home })).toMatchObject({ question: { id: "other_repository" } });
  expect(box.repository.trees()).toHaveLength(2);
});

test("each way of landing is proven, and a near miss is not", async () => {
  await using box = new TestRepository();
  const stories: Record<string, [inTree: string, inMain: string, landed: boolean]> = {
    untouched: [":", ":", true],
    merged: ["save m 1", "git merge -q --no-ff --no-edit merged", true],
    squashed: ["save s 1; save s 2", "git merge -q --squash squashed; git commit -qm s; save s 3", true],
    drifted: ["save d 1; save d 2", "save other 1; git merge -q --squash drifted; git commit -qm d", true],
    picked: ["save p 1", "save other 2; git cherry-pick picked; save p 2", true],
    partial: ["save q 1; save r 1", "save other 3; git cherry-pick partial~", false],
    "evil-merge": [
      "git checkout -q -b side; save e 1; git checkout -q -; git merge -q --no-ff --no-commit side; save smuggled 1",
      "git merge -q side",
      false,
    ],
    detached: ["git checkout -q --detach; save h 1", ":", false],
  };
  for (const [name, [inTree, inMain]] of Object.entries(stories)) {
    await box.ok(["worktree", "new", name]);
    await box.sh(inTree, name);
    await box.sh(inMain);
  }
  await box.sh("git checkout -q -b lower; save l 1; git checkout -q main");
  await box.ok(["worktree", "new", "upper", "--base", "lower"]);
  await box.sh("save u 1", "upper");
  const landed = async () =>
    Object.fromEntries(
      (await box.json(["worktree", "list"])).map((tree: { name: string; landed: boolean }) => [tree.name, tree.landed]),
    );
  const expected = Object.fromEntries(Object.entries(stories).map(([name, story]) => [name, story[2]]));
  expect(await landed()).toEqual({ ...expected, upper: false });
  await box.sh("git merge -q --squash upper; git commit -qm stack");
  expect(await landed()).toEqual({ ...expected, upper: true });
});

describe("removal", () => {
  test("is refused while work would go with the tree; forced, it can be restored", async () => {
    await using box = new TestRepository();
    await box.ok(["worktree", "new", "a"]);
    await box.sh("git config status.showUntrackedFiles no; echo 1 >notes", "a");
    expect(await box.refusal("worktree", "remove", "a")).toContain("uncommitted changes");
    await box.sh("rm notes; save .gitignore deps/; mkdir deps; echo 1 >deps/x; git config branch.a.remote origin", "a");
    expect(await box.refusal("worktree", "remove", "a")).toContain("have not landed");
    await box.sh("git worktree lock .", "a");
    expect(await box.refusal("worktree", "remove", "a", "--force")).toContain("git worktree unlock");
    await box.sh("git worktree unlock .", "a");

    expect(await box.ok(["worktree", "remove", "a", "--force"])).toMatch(/^removed a\n[\s\S]*not in the trash +deps\//);
    expect(await box.sh("git branch --list a; git worktree list | wc -l; ls -A ../project-worktrees")).toMatch(/^ *1$/);
    expect(await box.ok(["worktree", "restore"])).toMatch(/^a +a +\d+s ago/m);
    await box.ok(["worktree", "new", "a"]);
    expect(await box.refusal("worktree", "restore", "a")).toContain("already exists");
    await box.sh("save second 1", "a");
    await box.sh("git merge -q a");
    await box.ok(["worktree", "remove", "a"]);
    await box.sh("git branch a");
    const [, first] = await box.json(["worktree", "restore"]);
    expect(await box.json(["worktree", "restore", first.id])).toMatchObject({ branch: `restored-${first.id}` });
    expect(await box.sh("git status --porcelain; git log -1 --format=%s", "a")).toBe(".gitignore deps/");
    expect(await box.json(["worktree", "restore"])).toHaveLength(1);
  });

  test("does nothing where the snapshot fails", async () => {
    await using box = new TestRepository();
    await box.landedTree("a");
    box.write(".rimz/trash", "not a directory");
    expect(await box.refusal("worktree", "remove", "a")).toContain("could not be put in the trash");
    expect(await box.json(["worktree", "list"])).toMatchObject([{ name: "a", dirty: false, branch: "a" }]);
  });

  test.each(["update-ref", "status -z", "branch -D"])("killed at git %s, it loses nothing", async (step) => {
    await using box = new TestRepository();
    await box.ok(["worktree", "new", "a"]);
    await box.sh("save f 1; echo draft >g", "a");
    box.write(
      "kill/git",
      `#!/bin/sh\ncase "$*" in *"${step}"*) kill -9 $PPID; exit; esac\nexec ${Bun.which("git")} "$@"`,
      0o755,
    );
    const env = { PATH: `${box.home}/kill:${box.env.PATH}` };
    expect((await box.cli(["worktree", "remove", "a", "--force"], { env })).exitCode).toBe(137);
    if ((await box.json(["worktree", "list"])).length === 0) await box.ok(["worktree", "restore", "a"]);
    expect(await box.sh("cat f g; git status --porcelain; ls -A ..; git for-each-ref refs/rimz", "a")).toBe(
      "1\ndraft\n?? g\na",
    );
  });

  test("a sweep takes only what is finished, and empties the trash after 30 days", async () => {
    await using box = new TestRepository();
    await box.sh("echo /blackboard.md >>.git/info/exclude");
    for (const name of ["fresh", "old", "follower"]) await box.ok(["worktree", "new", name]);
    for (const name of ["done", "staged", "dirty", "unmounted", "left"]) await box.landedTree(name);
    await box.sh("git merge -q main", "follower");
    await box.sh("save unlanded 1; git checkout -q --detach main", "left");
    box.write(join(box.pathOf("done"), "blackboard.md"), "# Board\r\nStage: Done\r\n");
    box.write(join(box.pathOf("staged"), "blackboard.md"), "\ufeffStage: Review (@reviewer)\r\nStage: Done\r\n");
    await box.sh("echo 2 >dirty.txt; mv ../unmounted ~/elsewhere", "dirty");
    const old = box.repository.find("old");
    if (old) writeMark(old.admin, { ...old.mark, createdAt: Date.now() - 90_000_000 });

    expect(await box.ok(["worktree", "sweep", "--dry-run"])).toMatch(
      /^would remove done\n[\s\S]*kept staged: its board is at Review\n/,
    );
    expect(await box.json(["worktree", "sweep"])).toMatchObject({
      removed: [{ name: "done", branch_deleted: true }, { name: "left", branch_deleted: false }, { name: "old" }],
      kept: [
        { name: "dirty", reasons: ["uncommitted_changes"] },
        { name: "follower", reasons: ["recent"] },
        { name: "fresh", reasons: ["recent"] },
        { name: "staged", reasons: ["held"] },
        { name: "unmounted", reasons: ["unknown"] },
      ],
    });
    await box.ok(["worktree", "remove", "unmounted"]);
    await box.ok(["worktree", "restore", "unmounted"]);
    expect(await box.sh("git status --porcelain; cat unmounted.txt", "unmounted")).toBe("done");

    await box.sh(
      `for f in ~/.rimz/trash/*/[lo]*/entry.json; do sed 's/"removedAt":[0-9]*/"removedAt":1/' $f >~/e; mv ~/e $f; done`,
    );
    await box.ok(["worktree", "sweep"]);
    expect(await box.json(["worktree", "restore"])).toMatchObject([{ name: "done" }]);
    expect(await box.sh("git for-each-ref refs/rimz")).not.toMatch(/left|old/);
  });
});
