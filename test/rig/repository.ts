import { join } from "node:path";
import { DEFAULT_CONFIG } from "../../src/config/keys.ts";
import { Repository } from "../../src/worktrees/repository.ts";
import { TestRoom } from "./room.ts";

/** A room, open or not, with the steps of a story about Git. */
export class TestRepository extends TestRoom {
  get repository(): Repository {
    return new Repository(this.project, this.env, DEFAULT_CONFIG);
  }

  pathOf(tree: string): string {
    return join(`${this.project}-worktrees`, tree);
  }

  /** Runs a script that must succeed, in the main checkout or a worktree. `save FILE TEXT` commits a file. */
  async sh(script: string, tree?: string): Promise<string> {
    const save = 'save() { mkdir -p "$(dirname "$1")"; echo "$2" >"$1"; git add "$1"; git commit -qm "$1 $2"; }';
    const cwd = tree === undefined ? this.project : this.pathOf(tree);
    const { exitCode, stdout, stderr } = await this.run(["sh", "-ec", `${save}\n${script}`], { cwd });
    if (exitCode !== 0) throw new Error(`${script} exited ${exitCode}\n${stdout}${stderr}`);
    return stdout.trimEnd();
  }

  /** A tree whose one commit has been merged, so that nothing keeps it. */
  async landedTree(name: string): Promise<string> {
    await this.ok(["worktree", "new", name]);
    await this.sh(`save ${name}.txt done`, name);
    await this.sh(`git merge -q --no-edit ${name}`);
    return this.pathOf(name);
  }

  /** What a command that must fail says. */
  async refusal(...args: string[]): Promise<string> {
    const { exitCode, stderr } = await this.cli(args);
    if (exitCode === 0) throw new Error(`rimz ${args.join(" ")} succeeded`);
    return stderr;
  }
}
