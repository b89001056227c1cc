import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { ensureStateDirectory } from "../../src/room/record.ts";
import { inheritedWorkspace, resolveWorkspace, workspaceId } from "../../src/room/workspace.ts";
import { Sandbox } from "../rig/sandbox.ts";

describe("a directory's room", () => {
  test("is its repository's, from a subdirectory, a link or a linked worktree", async () => {
    await using box = new Sandbox();
    const [deep, link, tree] = [join(box.project, "a/b"), join(box.home, "link"), join(box.home, "trees/docs")];
    mkdirSync(deep, { recursive: true });
    symlinkSync(deep, link);
    await box.run(["git", "worktree", "add", tree]);
    for (const path of [deep, link, tree]) {
      expect(resolveWorkspace(path, box.env)).toMatchObject({
        root: box.project,
        rootClass: "repo",
        id: workspaceId(box.project),
      });
    }
    expect(resolveWorkspace(tree, box.env).checkout).toEqual({ root: tree, mainRoot: box.project, branch: "docs" });
    await box.run(["git", "checkout", "--detach"]);
    expect(resolveWorkspace(deep, box.env).checkout.branch).toBeNull();
  });

  test("is a submodule's own, as Git has it", async () => {
    await using box = new Sandbox();
    await box.run([
      "sh",
      "-c",
      "git clone -q . ../lib && git -c protocol.file.allow=always submodule -q add ../lib lib",
    ]);
    expect(resolveWorkspace(join(box.project, "lib"), box.env)).toMatchObject({
      root: join(box.project, "lib"),
      rootClass: "repo",
    });
  });

  test("is the nearest marked directory outside Git, and never the home for its own settings", async () => {
    await using box = new Sandbox({ git: false });
    box.write(".rimz/config.toml", "");
    box.write("project/src/main.go", "");
    expect(resolveWorkspace(join(box.project, "src"), box.env)).toMatchObject({
      root: join(box.project, "src"),
      rootClass: "directory",
    });
    box.write("project/go.mod", "");
    expect(resolveWorkspace(join(box.project, "src"), box.env)).toMatchObject({
      root: box.project,
      rootClass: "marker",
    });
  });

  test("comes from a pane's variables only when they fit each other", () => {
    const env = { RIMZ_PROJECT_ROOT: "/a", RIMZ_WORKSPACE_ID: workspaceId("/a") };
    expect(inheritedWorkspace(env)).toEqual({ id: env.RIMZ_WORKSPACE_ID, root: "/a" });
    expect(inheritedWorkspace({ ...env, RIMZ_PROJECT_ROOT: "/b" })).toBeUndefined();
  });
});

describe("a room's state directory", () => {
  test.each([
    ["/x/my app.v2", "my-app-v2-0123"],
    ["/x/台帳", "room-0123"],
    ["/x/A_very_long_project_name_indeed", "a-very-long-project-0123"],
  ])("of %s is %s", async (root, name) => {
    await using box = new Sandbox({ git: false });
    expect(basename(ensureStateDirectory(box.home, { root, id: "ws_0123456789abcdef01234567" }))).toBe(name);
  });

  test("steps around one that is not ours, and keeps its name afterwards", async () => {
    await using box = new Sandbox({ git: false });
    const workspace = { root: "/x/app", id: "ws_0123456789abcdef01234567" };
    box.write("ws/app-0123/workspace.json", "{}");
    expect(basename(ensureStateDirectory(box.home, workspace))).toBe("app-012345");
    expect(readdirSync(join(box.home, "ws/app-0123"))).toEqual(["workspace.json"]);
    rmSync(join(box.home, "ws/app-0123"), { recursive: true });
    expect(basename(ensureStateDirectory(box.home, workspace))).toBe("app-012345");
  });
});
