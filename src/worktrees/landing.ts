import { provesLanded } from "../git/landed.ts";
import { type Head, Refs } from "../git/refs.ts";
import type { Mark, Repository, Tree } from "./repository.ts";

/** Says whether trees' work has landed, by the branches as they were at one moment. */
export class Landing {
  /** The proofs that were needed, by their two commits. What holds for a pair holds for good. */
  readonly proofs: Record<string, boolean> = {};

  private constructor(
    private readonly repository: Repository,
    readonly refs: Refs,
    private readonly known: Record<string, boolean>,
  ) {}

  static async read(repository: Repository, trees: Tree[], known: Record<string, boolean> = {}): Promise<Landing> {
    const bases = trees.flatMap(({ mark }) => mark.baseRef ?? []);
    return new Landing(repository, await Refs.read(repository.git, bases), known);
  }

  headOf(tree: Tree): Promise<Head> {
    return this.refs.head(this.repository.git, tree.admin);
  }

  /** Null where it cannot be told. */
  async hasLanded(tip: string | undefined, { branch, baseRef, baseCommit }: Mark): Promise<boolean | null> {
    if (tip === undefined) return null;
    const base = baseRef === null || baseRef === `refs/heads/${branch}` ? undefined : this.refs.get(baseRef);
    const trunk = this.refs.trunk();
    try {
      if (await this.proves(tip, (base ?? trunk)?.commit ?? baseCommit)) return true;
      if (!base || !trunk || base.commit === trunk.commit) return false;
      // Stacked work: once its base has landed, the trunk is where it goes.
      return (await this.proves(base.commit, trunk.commit)) && (await this.proves(tip, trunk.commit));
    } catch {
      return null;
    }
  }

  private async proves(tip: string, target: string): Promise<boolean> {
    const key = `${tip} ${target}`;
    const proven = this.proofs[key] ?? this.known[key] ?? (await provesLanded(this.repository.git, tip, target));
    this.proofs[key] = proven;
    return proven;
  }
}
