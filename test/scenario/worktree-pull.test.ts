import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseRemote, pullNumber } from "../../src/git/forge.ts";
import { treeForLaunch } from "../../src/worktrees/for-launch.ts";
import { missing } from "../rig/programs.ts";
import { TestRepository } from "../rig/repository.ts";

/** Bare repositories stand behind a forge's URLs. #1 is from `topic` of origin, and #2 from `main` of a fork. */
async function forge(host: string, refs = "pull"): Promise<TestRepository> {
  const box = new TestRepository();
  await box.sh(`git config --global url.$HOME/forge/.insteadOf https://${host}/
    git config --global protocol.https.allow never
    git init -q --bare ~/forge/acme/app.git; git init -q --bare ~/forge/ann/app.git
    git remote add origin https://${host}/acme/app.git; git push -q origin main
    git checkout -q --detach main; save one 1; git push -q ~/forge/acme/app.git HEAD:refs/heads/topic HEAD:refs/${refs}/1/head
    git checkout -q --detach main; save two 1; git push -q origin HEAD:refs/${refs}/2/head; git push -q ~/forge/ann/app.git HEAD:refs/heads/main
    git checkout -q main`);
  return box;
}

async function expectPushes(box: TestRepository): Promise<void> {
  const [own, fork] = await Promise.all(["1", "#2"].map((pull) => box.json(["worktree", "new", "--from-pr", pull])));
  expect(own).toMatchObject({ name: "pr-1", branch: "topic", base_branch: "main", pr: 1 });
  expect(fork).toMatchObject({
    name: "pr-2",
    branch: "ann/main",
    push: expect.stringMatching(/^git push \S+ann\/app.git HEAD:main$/),
  });
  expect(await box.sh("cat one; save more 1; git push -q; git rev-parse --abbrev-ref @{u}", "pr-1")).toBe(
    "1\norigin/topic",
  );
  await box.sh(`cat two; save more 2; ${fork.push}`, "pr-2");
  expect(await box.sh("git -C ~/forge/acme/app.git show topic:more; git -C ~/forge/ann/app.git show main:more")).toBe(
    "1\n2",
  );
}

test("remotes and pull requests are read in each of their forms", () => {
  const origin = { host: "github.com", path: "acme/app" };
  for (const url of [
    "git@github.com:acme/app.git",
    "https://u:p@GitHub.com/acme/app/",
    "ssh://git@ssh.github.com:443/acme/app",
  ])
    expect(parseRemote(url)).toEqual(origin);
  for (const url of ["/srv/app.git", "../a:b", "file:///srv/app"]) expect(parseRemote(url)).toBeUndefined();
  for (const given of ["7", "#7", "https://github.com/Acme/app/pull/7/files?w=1"])
    expect(pullNumber(given, origin)).toBe(7);
  expect(pullNumber("https://gitlab.com/a/b/c/-/merge_requests/7", { host: "gitlab.com", path: "a/b/c" })).toBe(7);
  for (const given of ["0", "7x", "7/8", "-7", ""]) expect(() => pullNumber(given, origin)).toThrow("neither");
  expect(() => pullNumber("https://github.com/other/app/pull/7", origin)).toThrow("but origin is github.com/acme/app");
});

describe.skipIf(missing("gh"))("with the real gh", () => {
  test("a pull request's branch pushes to where it came from", async () => {
    await using box = await forge("github.com");
    const heads: Record<number, object> = {
      1: {
        headRefName: "topic",
        isCrossRepository: false,
        headRepository: { name: "app" },
        headRepositoryOwner: { login: "acme" },
      },
      2: {
        headRefName: "main",
        isCrossRepository: true,
        headRepository: { name: "app" },
        headRepositoryOwner: { login: "ann" },
      },
    };
    // With this setting gh sends all its requests to a socket, in plain HTTP.
    const socket = join(box.directory, "github.sock");
    box.write(".config/gh/config.yml", `http_unix_socket: ${socket}\n`);
    await using _github = Bun.serve({
      unix: socket,
      async fetch(request) {
        const { variables } = (await request.json()) as {
          variables: { owner: string; repo: string; pr_number: number };
        };
        const pullRequest = variables.owner === "acme" && variables.repo === "app" && heads[variables.pr_number];
        return Response.json(
          pullRequest ? { data: { repository: { pullRequest } } } : { errors: [{ message: "No such thing" }] },
        );
      },
    });
    symlinkSync(Bun.which("gh") ?? "", join(box.bin, "gh"));
    Object.assign(box.env, { GH_TOKEN: "dummy", GH_NO_UPDATE_NOTIFIER: "1", GH_TELEMETRY: "false" });
    await expectPushes(box);
    expect(await box.refusal("worktree", "new", "--from-pr", "3")).toMatch(/No such thing[\s\S]*--branch/);
  });
});

test("with tea, also on a host that only its logins know", async () => {
  await using box = await forge("code.example.invalid");
  const side = (ref: string, full_name: string) => ({ ref, repo: { full_name } });
  const pull = (head: object) => JSON.stringify({ head, base: side("main", "acme/app") });
  const tea = `#!/bin/sh
    case "$*" in
      "logins list --output json") echo '[{"name": "work", "url": "https://code.example.invalid"}]' ;;
      "api --remote origin repos/{owner}/{repo}/pulls/1") echo '${pull(side("topic", "acme/app"))}' ;;
      "api --remote origin repos/{owner}/{repo}/pulls/2") echo '${pull(side("main", "ann/app"))}' ;;
      *) echo '{"message": "not found"}' ;;
    esac`;
  box.write(join(box.bin, "tea"), tea, 0o755);
  const launch = (name?: string) =>
    treeForLaunch(box.repository, { name, fromPr: "1", roomRoot: box.project, agreed: [] });

  await box.sh("git checkout -q -b topic; save mine 1; git checkout -q main");
  expect(await box.refusal("worktree", "new", "--from-pr", "1")).toMatch(
    /has commits that pull request #1 lacks[\s\S]*--branch/,
  );
  await box.sh("git branch -f topic main");
  await expectPushes(box);
  expect(await box.refusal("worktree", "new", "--from-pr", "3")).toContain("not found");
  expect(await launch()).toEqual({ path: box.pathOf("pr-1"), lane: "pr-1", owned: true });
  await expect(launch("other")).rejects.toThrow("is checked out in");
  expect(await box.json(["worktree", "new", "look/one", "--from-pr", "1"])).toMatchObject({
    branch: "look/one",
    push: expect.stringContaining("not set up"),
  });
});

test("with no command to ask, it is checked out for review, and says why", async () => {
  await using box = await forge("gitlab.example.invalid", "merge-requests");
  const url = "https://gitlab.example.invalid/acme/app/-/merge_requests/2";
  expect(await box.ok(["worktree", "new", "--from-pr", url])).toMatch(
    /branch +pr-2\n[\s\S]*not set up: origin is not on/,
  );
  expect(await box.json(["worktree", "list"])).toMatchObject([{ name: "pr-2", base_ref: "main", landed: false }]);
  expect(await box.refusal("worktree", "new", "--from-pr", "9")).toContain("could not fetch pull request #9");
  expect(await box.refusal("worktree", "new", "--from-pr", "1", "--base", "main")).toContain("cannot be used with");
  expect(await box.sh("git for-each-ref refs/rimz")).toBe("");
});

test("a fresh base is origin's default branch as last fetched, and is not tracked", async () => {
  await using box = await forge("example.invalid");
  await box.sh("git remote set-head origin main; save local 1");
  box.write(".rimz/config.toml", '[agents.worktree]\nbase = "fresh"\ndir = ".trees"\n');
  expect(await box.json(["worktree", "new", "a"])).toMatchObject({
    path: join(box.project, ".trees/a"),
    base_branch: "origin/main",
    base_commit: await box.sh("git rev-parse main~"),
  });
  expect(await box.sh("git status --porcelain; git config branch.a.remote || :")).toBe("");
});

test("a branch that was there before a pull request's tree outlives it", async () => {
  await using box = await forge("git.example.test");
  await box.sh("git branch develop");
  await box.ok(["worktree", "new", "--from-pr", "1", "--branch", "develop"]);
  await box.sh("git merge -q develop");
  expect(await box.json(["worktree", "remove", "pr-1"])).toMatchObject({ branch_deleted: false });
  expect(await box.sh("git show develop:one")).toBe("1");
});

test("no pull request gets a branch that could be taken for the trunk", async () => {
  await using box = await forge("github.com");
  box.write(".rimz/config.toml", '[sidebar]\ntrunk = "stable"\n');
  await box.sh(`git branch -m work; git update-ref refs/remotes/origin/dev HEAD
    git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev`);
  const branchOf = async (tree: string, headRefName: string, isCrossRepository: boolean) => {
    const fork = { headRepository: { name: "app" }, headRepositoryOwner: { login: "ann" } };
    const answer = JSON.stringify({ headRefName, isCrossRepository, ...fork });
    box.write(join(box.bin, "gh"), `#!/bin/sh\necho '${answer}'\n`, 0o755);
    return (await box.json(["worktree", "new", tree, "--from-pr", "2"])).branch;
  };
  for (const name of ["main", "Master", "dev", "stable"])
    expect(await branchOf(`of-${name}`, name, true)).toBe(`ann/${name}`);
  expect(await branchOf("own", "main", false)).toBe("own");
});
