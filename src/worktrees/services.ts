import { basename } from "node:path";
import * as v from "valibot";
import { planStop, stopAgent } from "../fleet/control.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Queue } from "../messages/queue.ts";
import { errorMessage, UserError } from "../os/errors.ts";
import { type Env, isWithin } from "../os/paths.ts";
import type { Settings } from "../room/settings.ts";
import { withoutSecrets } from "../room/supervisor.ts";
import { decideOnce } from "../rpc/calls.ts";
import { type Call, method } from "../rpc/method.ts";
import { type CleanupParts, Cleanups } from "./cleanups.ts";
import { type LaunchTreeRequest, treeForLaunch } from "./for-launch.ts";
import { CheckoutHolds } from "./holds.ts";
import { Repository } from "./repository.ts";
import { Standings } from "./standings.ts";
import type { Usage } from "./verdict.ts";

interface Parts extends CleanupParts {
  directory: Directory;
  queue: Queue;
  settings: Settings;
  env: Env;
}

/** How long a launch may take from getting its tree to having an agent in it. */
const LAUNCH_MS = 30_000;
const LANE_TAKEN = "a new worktree took its lane";

export type WorktreeMethods = ReturnType<typeof worktreeServices>["methods"];

export function worktreeServices(parts: Parts) {
  const { store, fleet, room, presence, queue, settings, env } = parts;
  // A restarted server does not have the room's until somebody attaches, and a pending clean-up must not wait for that.
  const environment = (): Env => room.environment ?? withoutSecrets(env);
  const holds = new CheckoutHolds(store);
  const cleanups = new Cleanups(parts, environment);
  const standings = new Standings(parts, environment);
  const awaited = new Map<string, number>();
  fleet.moved.on(() => {
    for (const [path, since] of awaited)
      if (fleet.find(({ cwd, registeredAt }) => registeredAt >= since && isWithin(cwd, path))) awaited.delete(path);
  });

  function archiveLane(lane: string, reason: string): number {
    const open = queue.recipients.flatMap((agent) => queue.openFor(agent)).filter((message) => message.lane === lane);
    for (const { id } of open) queue.move(id, "archived", reason);
    return open.length;
  }

  return {
    holds,
    standings,

    /**
     * `treeForLaunch` for a call, in the repository of `directory`: that of `--root`, else the caller's. It also keeps
     * the tree from removal until the launch's agents are in it.
     */
    async treeFor(directory: string, request: Omit<LaunchTreeRequest, "roomRoot" | "call">, { id, caller }: Call) {
      const repository = new Repository(directory, caller.env, settings.config);
      const tree = await treeForLaunch(repository, { ...request, roomRoot: room.record.root, call: id });
      if ("question" in tree) return tree;
      awaited.set(tree.path, Date.now());
      if (tree.created) archiveLane(tree.lane, LANE_TAKEN);
      return tree;
    },

    methods: {
      "worktrees.usage": method(v.object({ paths: v.array(v.string()) }), async ({ paths }, { caller }) => {
        await presence.refresh();
        // Its shells may be anywhere.
        if (room.unreachable) throw room.unreachable;
        const handleOf = parts.directory.handles(caller);
        const own = room.paneOf(caller.env);
        const panes = presence.barePanes.filter((pane) => pane.id !== own?.id && !pane.dead);
        const agents = [...fleet.live.values()];
        const paneCwd = (pane: string | undefined): string => room.panes.get(pane ?? "")?.cwd ?? "";
        return paths.map(
          (path): Usage => ({
            agents: agents
              .filter(({ cwd, pane }) => isWithin(cwd, path) || isWithin(paneCwd(pane), path))
              .map((agent) => ({ id: agent.id, handle: handleOf(agent) })),
            panes: panes.filter(({ cwd }) => isWithin(cwd, path)).map(({ id }) => id),
            holds: holds.reasonsFor(path),
            awaited: Date.now() - (awaited.get(path) ?? 0) < LAUNCH_MS,
          }),
        );
      }),

      "worktrees.created": method(v.object({ path: v.string() }), ({ path }, { id }) => {
        return decideOnce(store, id, () => archiveLane(basename(path), LANE_TAKEN)).decision;
      }),

      "worktrees.removed": method(
        v.object({ path: v.string(), agents: v.array(v.string()), isLane: v.boolean() }),
        async (tree, { id }) => {
          const cause = "its worktree was removed";
          const { decision: plans } = decideOnce(store, id, () => {
            if (tree.isLane) archiveLane(basename(tree.path), cause);
            return tree.agents.flatMap((each) => fleet.live.get(each) ?? []).map((agent) => planStop(room, agent));
          });
          const stops = await Promise.allSettled(plans.map((plan) => stopAgent(parts, plan, cause)));
          const failures = stops.flatMap((stop) => (stop.status === "rejected" ? errorMessage(stop.reason) : []));
          if (failures.length > 0) throw new UserError("failed", failures.join("\n"), { fix: "end it from its pane" });
        },
      ),
    },
    start: (): void => cleanups.schedule(),
  };
}
