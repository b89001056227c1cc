import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { TestRepository } from "../rig/repository.ts";

/** Every file's bytes and mode, and all that Git says of the tree. */
async function picture(box: TestRepository, tree: string) {
  const files: Record<string, string> = {};
  const visit = (path: string): void => {
    const full = Buffer.from(path, "latin1");
    const stats = fs.lstatSync(full);
    const content = stats.isSymbolicLink()
      ? fs.readlinkSync(full)
      : stats.isFile()
        ? fs.readFileSync(full, "latin1")
        : "";
    files[path] = `${stats.mode.toString(8)} ${content}`;
    if (stats.isDirectory())
      for (const name of fs.readdirSync(full, { encoding: "buffer" }))
        visit(`${path}/${Buffer.from(name).toString("latin1")}`);
  };
  const git = await box.sh(
    "git --no-optional-locks status --ignored; git ls-files -sv; git diff --cached --binary; git log --format=%H%d --decorate-refs=refs/heads; git stash list",
    tree,
  );
  visit(box.pathOf(tree));
  return { git, files };
}

/** With all collected that Git no longer needs, as it would be within the 30 days. */
async function roundTrip(box: TestRepository, tree: string): Promise<void> {
  await box.ok(["worktree", "remove", tree, "--force"]);
  expect(fs.existsSync(box.pathOf(tree))).toBe(false);
  await box.sh("git reflog expire --expire-unreachable=now HEAD; git gc -q --prune=now");
  await box.ok(["worktree", "restore", tree]);
}

// As the shell writes them. A file system on macOS refuses a name that is not UTF-8.
const NAMES = [
  "plain",
  "'a b'",
  "./-rf",
  "'new\nline'",
  "'q\"*[x]'",
  "é字",
  "sub/deep/file",
  "sub/.env",
  ".env",
  ...(process.platform === "linux" ? ["$(printf 'x\\377')"] : []),
];
const STEPS = [
  'rm -f "$f"; echo $n >"$f"',
  'echo $n >>"$f"',
  'printf "\\0\\r\\n$n" >"$f"; git add -f -- "$f"',
  'echo staged$n >"$f"; git add -f -- "$f"; echo unstaged$n >"$f"',
  'echo $n >"$f"; git add -f -- "$f"; git commit -qm $n',
  'echo $n >"$f"; git add -fN -- "$f"',
  'rm -f "$f"',
  'git rm -qf --cached -- "$f"',
  'chmod 755 "$f"',
  'chmod 600 "$f"',
  'rm -f "$f"; ln -s nowhere$n "$f"',
  'git update-index --assume-unchanged -- "$f"; echo hidden$n >"$f"',
  'git update-index --skip-worktree -- "$f"; echo hidden$n >"$f"',
  "mkdir -p empty/$n; chmod 700 empty",
  "git checkout -q --detach",
  "git stash -q",
];

test("any tree comes back from the trash as it was", async () => {
  await using box = new TestRepository();
  await box.sh(
    `mkdir -p sub/deep; echo .env >.gitignore; for f in ${NAMES.join(" ")}; do echo base >"$f"; done; git add .; rm .env sub/.env; git commit -qm base`,
  );
  const steps = fc.array(fc.tuple(fc.constantFrom(...NAMES, "fresh"), fc.constantFrom(...STEPS)), {
    minLength: 4,
    maxLength: 30,
    size: "max",
  });
  let count = 0;
  const property = fc.asyncProperty(steps, async (script) => {
    const tree = `t${count++}`;
    await box.ok(["worktree", "new", tree]);
    // A step that does not apply, such as a change of mode to a deleted file, is skipped.
    await box.sh(
      script.map(([name, step], n) => `f=${name} n=${n}; mkdir -p sub/deep; (${step}) || :`).join("\n"),
      tree,
    );
    const before = await picture(box, tree);
    await roundTrip(box, tree);
    expect(await picture(box, tree)).toEqual(before);
  });
  await fc.assert(property, { seed: 7, numRuns: 20, endOnFailure: true });
}, 120_000);

test("a rebase that stopped at a conflict can be continued, with its autostash", async () => {
  await using box = new TestRepository();
  await box.sh("save f base; save g base");
  await box.ok(["worktree", "new", "a"]);
  await box.sh("save f theirs");
  await box.sh("save f ours; save later 1; echo draft >g; ! git rebase -q --autostash main", "a");
  const before = await picture(box, "a");
  await roundTrip(box, "a");
  expect(await picture(box, "a")).toEqual(before);
  expect(
    await box.sh(
      "git add f; GIT_EDITOR=: git rebase --continue >/dev/null; git branch --show-current; cat later g",
      "a",
    ),
  ).toBe("a\n1\ndraft");
});

test("submodules, nested repositories, filtered files and abandoned commits come back", async () => {
  await using box = new TestRepository();
  await box.sh(`git init -q ~/lib; (cd ~/lib; save f 1); git -c protocol.file.allow=always submodule -q add ~/lib lib; save .gitignore vendor/
    git config filter.strip.clean "sed /output/d"; save .gitattributes "book filter=strip"; save book cell`);
  await box.ok(["worktree", "new", "a"]);
  await box.sh(
    "git -c protocol.file.allow=always submodule -q update --init; cd lib; git checkout -q -b spare; save g 1; git checkout -q -",
    "a",
  );
  expect(await box.refusal("worktree", "remove", "a")).toContain("its submodule lib has commits");
  const abandoned = await box.sh(
    `git checkout -q --detach; save lost 1; git rev-parse HEAD; git checkout -q a
    echo output >>book; git add book; echo draft >lib/f; for d in nested vendor/x/clone; do git init -q $d; (cd $d; save n 1); done`,
    "a",
  );
  const before = await picture(box, "a");
  await roundTrip(box, "a");
  expect(await picture(box, "a")).toEqual(before);
  expect(
    await box.sh(`git show ${abandoned}:lost; git -C lib show spare:g; git -C vendor/x/clone show HEAD:n`, "a"),
  ).toBe("1\n1\n1");
});

// Linux has a second file system here, to which nothing can be hard-linked.
test.if(process.platform === "linux")("a trash on another file system holds copies", async () => {
  const elsewhere = fs.mkdtempSync("/dev/shm/rz-");
  try {
    await using box = new TestRepository({ env: { RIMZ_HOME: elsewhere } });
    await box.ok(["worktree", "new", "a"]);
    await box.sh("echo 1 >f; git add f; echo 2 >f; mkdir d; echo 3 >d/g; chmod 400 d/g; chmod 500 d", "a");
    const before = await picture(box, "a");
    await roundTrip(box, "a");
    expect(await picture(box, "a")).toEqual(before);
    await box.sh("chmod 700 d", "a");
  } finally {
    fs.rmSync(elsewhere, { recursive: true });
  }
});

test("the trash has ignored files, and Git does not; tracked files and ignored directories take no room", async () => {
  await using box = new TestRepository();
  await box.sh("save .gitignore '.env\nnode_modules'; save tracked 1");
  await box.ok(["worktree", "new", "a"]);
  await box.sh("mkdir node_modules conf; echo 1 >node_modules/x; echo key >conf/.env", "a");
  const secret = await box.sh("git hash-object conf/.env", "a");
  const { trash_id, left_out } = await box.json(["worktree", "remove", "a"]);
  expect(left_out).toEqual(["node_modules"]);
  const kept = fs.readdirSync(join(box.repository.trashDirectory, trash_id, "files"), { recursive: true });
  expect(kept.sort()).toEqual([".git", "conf", "conf/.env"]);
  expect((await box.run(["git", "cat-file", "-e", secret])).exitCode).toBe(1);
});
