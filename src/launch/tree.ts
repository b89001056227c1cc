import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { UserError } from "../os/errors.ts";
import { isWithin } from "../os/paths.ts";
import { decideOnce } from "../rpc/calls.ts";
import type { Call } from "../rpc/method.ts";
import type { Store } from "../store/store.ts";
import type { TreeQuestion } from "../worktrees/for-launch.ts";
import { checkName, laneOf } from "../worktrees/name.ts";
import { namePull } from "../worktrees/pull-request.ts";
import { type Mark, Repository } from "../worktrees/repository.ts";
import type { worktreeServices } from "../worktrees/services.ts";
import { type Checked, checkLaunch } from "./check.ts";
import { lineupOf } from "./plan.ts";
import type { Preparer } from "./prepare.ts";
import { type Doubt, settingsDoubt } from "./pull-settings.ts";
import { LaunchRequest } from "./request.ts";
import { agentsOf } from "./seat.ts";
import { markAt } from "./site.ts";

export interface TreeParts extends Preparer {
  store: Store;
  worktrees: Pick<ReturnType<typeof worktreeServices>, "treeFor">;
}

export const TreeRequest = v.object({
  launch: LaunchRequest,
  purpose: v.picklist(["session", "run"]),
  /** In the repository that is to have the tree. */
  directory: v.string(),
  /** Without either, a new tree gets a name made up for it. */
  name: v.optional(v.string()),
  fromPr: v.optional(v.string()),
  /** The questions that the user has said yes to. */
  agreed: v.array(v.picklist(["other_repository", "hand_made"])),
  /** New sessions are wanted, whatever has run there before. */
  fresh: v.boolean(),
});
export type TreeRequest = v.InferOutput<typeof TreeRequest>;

type Tree = NonNullable<LaunchRequest["tree"]>;

export type TreeAnswer =
  | { question: TreeQuestion }
  /** The same cohort has worked there before: the user chooses between resuming it and a new one. */
  | { closed: Tree }
  | { tree: Tree; created: boolean; push?: string | undefined; warnings: string[]; doubt?: Doubt | undefined };

/** The worktree of `-w` or `--from-pr`, made only once nothing speaks against the launch that is to go into it. */
export async function treeForRequest(parts: TreeParts, request: TreeRequest, call: Call): Promise<TreeAnswer> {
  const { launch, purpose, name, fromPr, agreed, fresh } = request;
  parts.room.requireSession();
  const consider = (tree: Tree): TreeAnswer | null => {
    const checked = checkLaunch(parts, { ...launch, tree }, call.caller, purpose);
    if (checked.running) return { tree, created: false, warnings: [] };
    return !fresh && existsSync(tree.path) && hasClosedCohort(parts, checked) ? { closed: tree } : null;
  };
  const repository = new Repository(request.directory, call.caller.env, parts.settings.config);
  const pull = fromPr === undefined ? undefined : (await namePull(repository.git, fromPr)).number;
  // Once, or a retry would find its own tree in the way.
  const { decision } = decideOnce(parts.store, call.id, () => {
    const expected = expectedTree(repository, name, pull, call.id);
    return { expected, answer: consider(expected) };
  });
  if (decision.answer) return decision.answer;
  const found = await parts.worktrees.treeFor(request.directory, { name, fromPr, agreed }, call);
  if ("question" in found) return found;
  const { created, ...tree } = found;
  // A path that was looked at before the tree existed would be remembered as outside the room.
  parts.places.refresh([tree.path]);
  const known = created || tree.path === decision.expected.path ? null : consider(tree);
  if (known) return known;
  const doubt = await settingsDoubt(repository, tree.path);
  if (doubt && parts.directory.callingAgent(call.caller))
    throw new UserError("failed", doubt.refusal.message, doubt.refusal);
  const answer = { tree, created: !!created, push: created?.push, warnings: created?.seeded.warnings ?? [] };
  return { ...answer, doubt };
}

/** The tree as far as it can be told without the network. */
function expectedTree(
  repository: Repository,
  name: string | undefined,
  pull: number | undefined,
  standIn: string,
): Tree {
  if (name !== undefined) checkName(name);
  const isNamed = ({ name: own, pr }: Mark): boolean =>
    (pull === undefined || pr === pull) && (name === undefined ? pull !== undefined : laneOf(own) === laneOf(name));
  const known = repository.trees().find(({ mark }) => isNamed(mark));
  const lane = name === undefined ? (pull === undefined ? standIn : `pr-${pull}`) : laneOf(name);
  const path = known?.path ?? join(repository.treesDirectory, lane);
  return { path, lane: basename(path), owned: known !== undefined };
}

function hasClosedCohort({ fleet }: Preparer, { team, occasion, columns, cwd }: Checked): boolean {
  if (occasion !== "launch" || agentsOf(columns).length < (team ? 1 : 2)) return false;
  const lineup = lineupOf(columns);
  // An earlier tree of this name is another tree.
  const since = markAt(cwd)?.createdAt ?? 0;
  return fleet
    .closed(team ? { checkout: cwd } : {})
    .filter(({ registeredAt }) => registeredAt >= since)
    .some((agent) =>
      team ? agent.team?.name === team.name : agent.launch?.lineup === lineup && isWithin(agent.cwd, cwd),
    );
}
