import * as v from "valibot";
import { UserError } from "../os/errors.ts";
import { type Call, method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import { namePull } from "../worktrees/pull-request.ts";
import { Repository } from "../worktrees/repository.ts";
import type { Checked } from "./check.ts";
import { checkContinue } from "./continue.ts";
import { explainLaunch } from "./explain.ts";
import { findLane, type LaneParts, resumableLanes } from "./lanes.ts";
import type { Launcher } from "./launcher.ts";
import type { Prepared } from "./prepare.ts";
import { type Receipt, receiptOf } from "./receipt.ts";
import { LaunchRequest } from "./request.ts";
import { checkLaneResume, checkRestart, checkResume } from "./resume.ts";
import { type TreeParts, TreeRequest, treeForRequest } from "./tree.ts";

export function launchMethods(parts: TreeParts & LaneParts & { launcher: Launcher }) {
  const { launcher, room, fleet, directory, places, settings } = parts;
  const text = v.optional(v.string());

  async function conclude(launches: Prepared[], { caller }: Call): Promise<Receipt> {
    const [{ running, takesFocus }] = launches as [Prepared];
    const pane = running && fleet.live.get(running.leader ?? running.members[0] ?? "")?.pane;
    if (pane !== undefined && takesFocus) await room.session.focus(pane).catch(() => {});
    return receiptOf(parts, launches, caller);
  }

  const start = async (call: Call, check: () => Checked[]) => conclude(await launcher.start(call, check), call);

  async function treeOfPull(fromPr: string, { env }: Caller): Promise<string> {
    const repository = new Repository(places.root, env, settings.config);
    const { number } = await namePull(repository.git, fromPr);
    const tree = repository.trees().find(({ mark }) => mark.pr === number);
    if (tree) return tree.path;
    throw new UserError("failed", `no worktree has the pull request ${fromPr}`, { fix: "see `rimz worktree list`" });
  }

  /** A pet name is the room's only one, so the hint that names it works from any lane. */
  function named(ref: string, caller: Caller) {
    return fleet.newestNamed(ref.slice(1).toLowerCase()) ?? directory.resolveAny(ref, caller);
  }

  return {
    /** Null for a run whose room has to be opened first. */
    "agents.tree": method(TreeRequest, (request, call) =>
      request.purpose === "run" && !room.layout ? null : treeForRequest(parts, request, call),
    ),

    "agents.launch": method(LaunchRequest, async (request, call) =>
      conclude(await launcher.launch([request], call, "session"), call),
    ),

    "agents.explain": method(LaunchRequest, (request, { caller }) => explainLaunch(parts, request, caller)),

    "agents.continue": method(v.object({ launch: LaunchRequest, worktree: text }), ({ launch, worktree }, call) =>
      start(call, () => [checkContinue(parts, launch, worktree, call.caller)]),
    ),

    /** Null where nothing says which lane. */
    "agents.resume": method(
      v.object({ scope: text, fromPr: text, background: v.boolean(), interactive: v.boolean() }),
      async ({ scope: given, fromPr, ...manner }, call) => {
        const { caller } = call;
        const scope =
          fromPr === undefined ? (given ?? directory.viewpoint(caller).lane) : await treeOfPull(fromPr, caller);
        if (scope === undefined) return null;
        return start(call, () =>
          scope.startsWith("@")
            ? [checkResume(parts, named(scope, caller), manner, caller)]
            : checkLaneResume(parts, findLane(parts, scope, caller), manner, caller),
        );
      },
    ),

    "agents.resumable": method(v.object({}), () =>
      resumableLanes(parts).map(({ name, live, closed }) => ({
        lane: name,
        closed: closed.map(({ role, name, petName }) => `@${role ?? name ?? petName}`),
        about: closed.map(({ kind, description, firstPrompt }) => ({
          kind,
          task: (description ?? firstPrompt)?.slice(0, 200),
        })),
        live: live.length,
      })),
    ),

    "agents.restart": method(v.object({ ref: v.string(), background: v.boolean() }), ({ ref, background }, call) =>
      start(call, () => [checkRestart(parts, directory.resolve(ref, call.caller)[0].id, background, call.caller)]),
    ),
  };
}
