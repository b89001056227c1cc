import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { AgentPane } from "../rig/agent-pane.ts";
import { missing } from "../rig/programs.ts";
import { realAgents } from "../rig/real-agents.ts";
import { Sandbox } from "../rig/sandbox.ts";

const DIALOG = /Trust this/;
const ANSWER = /echo #/;

async function asks(sandbox: Sandbox, kind: string, folder: string): Promise<boolean> {
  const pane = await AgentPane.open(sandbox, `cd '${folder}' && ${kind} 'say hi'`);
  await pane.shows(new RegExp(`${DIALOG.source}|${ANSWER.source}`));
  return !ANSWER.test(await pane.screen());
}

describe.skipIf(missing("tmux")).each(["claude", "codex"])("%s asks for trust", (kind) => {
  test("in a repository and in a worktree outside it, until a grant", async () => {
    await using sandbox = new Sandbox({ project: 'my "app" v1.é' });
    await using _model = realAgents(sandbox, { undecided: true });
    const tree = join(sandbox.directory, "tree");
    await sandbox.run(["git", "worktree", "add", tree]);
    const inBoth = async () => [await asks(sandbox, kind, sandbox.project), await asks(sandbox, kind, tree)];
    expect(await inBoth()).toEqual([true, true]);

    // The two are still running, and Claude rewrites its file as it does.
    const { agents } = await sandbox.json(["trust", "grant", "--agents", kind], { cwd: tree });
    expect(agents).toContainEqual({ kind, login: "default", state: "decided" });
    expect(await inBoth()).toEqual([false, false]);
  });

  test("in a worktree of a bare repository no more after a grant there", async () => {
    await using sandbox = new Sandbox();
    await using _model = realAgents(sandbox, { undecided: true });
    await sandbox.run(["sh", "-c", "git clone --bare . ../bare.git && git -C ../bare.git worktree add ../tree"]);
    const tree = join(sandbox.home, "tree");
    await sandbox.ok(["trust", "grant", "--agents", kind], { cwd: tree });
    expect(await asks(sandbox, kind, tree)).toBe(false);
  });
});
