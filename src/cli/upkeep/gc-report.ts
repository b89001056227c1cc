import { basename } from "node:path";
import { type Env, tilde } from "../../os/paths.ts";
import { formatAge, formatBytes, plural } from "../../term/format.ts";
import { type Line, type Style, span } from "../../term/style.ts";
import type { Collected } from "../../upkeep/gc/gc.ts";
import type { Cleared, Failure, Order } from "../../upkeep/gc/scope.ts";
import { MISSING_MS } from "../../upkeep/gc/workspaces.ts";
import { keptLine, nameDirectories } from "../worktree/receipt.ts";

const VERDICTS = {
  healthy: ["✓", { tone: "good" }],
  acted: ["✦", { tone: "accent" }],
  warning: ["⚠", { tone: "warn" }],
  failed: ["✗", { tone: "alarm" }],
  skipped: ["–", { dim: true }],
} as const satisfies Record<string, [string, Style]>;

const NO_STORE = "no rimz store here";
const SKIPS = {
  not_a_repo: "not inside a git repo",
  no_store: NO_STORE,
  roster_unavailable: "the room cannot say who is in them",
};
const REASONS = {
  project_root_gone: "its project has been gone for 30 days",
  abandoned_scaffold: "it was never opened",
};

interface Area {
  summary: string;
  skipped?: boolean;
  acted?: boolean;
  details?: string[];
  warnings?: string[];
  failed?: Failure[];
}

export function sweepLines(collected: Collected, order: Order, env: Env): (Line | string)[] {
  const { dryRun } = order.removal;
  const verb = dryRun ? "would remove" : "removed";
  const files = ({ files, bytes, failed }: Cleared, nouns: [string, string?] = ["file"]): Area => ({
    summary: files > 0 ? `${verb} ${plural(files, ...nouns)}, ${formatBytes(bytes)}` : "nothing to remove",
    acted: files > 0,
    failed,
  });
  const { archived } = collected.events;
  const events = files(collected.events);
  const areas: Record<string, Area> = {
    worktrees: worktreesArea(collected, verb),
    "worktree trash": files(collected.trash, ["entry", "entries"]),
    workspaces: workspacesArea(collected, verb, env),
    runtime: files(collected.runtime),
    "temp files": files(collected.temps),
    "agent files": files(collected.units),
    "event log": {
      ...events,
      ...(archived > 0 && { acted: true, summary: `archived ${plural(archived, "event")}; ${events.summary}` }),
    },
    database: databaseArea(collected),
  };
  const all = Object.values(areas);
  const problems = all.flatMap(({ warnings = [], failed = [] }) => [...warnings, ...failed]).length;
  const where = order.all ? "machine" : `room ${basename(order.room?.state ?? order.root)}`;
  return [
    [
      span(`${dryRun ? "would reclaim" : "reclaimed"} ${formatBytes(collected.bytes)}`, { bold: true }),
      span(problems > 0 ? ` · ${plural(problems, "problem")}` : "", { tone: "warn" }),
    ],
    `checked ${all.filter(({ skipped }) => !skipped).length} of ${all.length} areas · older than ${formatAge(order.olderThanMs)} · ${where}`,
    "",
    ...Object.entries(areas).flatMap(([name, area]) => areaLines(name, area, env)),
  ];
}

function areaLines(name: string, area: Area, env: Env): Line[] {
  const { summary, skipped, acted, details = [], warnings = [], failed = [] } = area;
  const quiet = skipped ? "skipped" : acted ? "acted" : "healthy";
  const [glyph, style] = VERDICTS[failed.length > 0 ? "failed" : warnings.length > 0 ? "warning" : quiet];
  const below = [...details, ...warnings, ...failed.map(({ path, error }) => `failed ${tilde(path, env)}: ${error}`)];
  return [
    [
      span(`${glyph} `, style),
      span(name.padEnd(16)),
      span(skipped ? `skipped — ${summary}` : summary, { dim: skipped }),
    ],
    ...below.map((text) => [span(`    ${text}`)]),
  ];
}

function worktreesArea({ worktrees: { removed, kept, failed, skipped } }: Collected, verb: string): Area {
  if (skipped) return { summary: SKIPS[skipped], skipped: true, failed };
  const removals = removed.map(({ tree: { mark }, branchDeleted, entry }) =>
    [
      `${verb} ${mark.name}: landed, ${branchDeleted ? "with" : "but not"} its branch`,
      ...(entry ? [`undo with \`rimz worktree restore ${mark.name}\``] : []),
      ...(entry?.leftOut.length ? [`not in the trash: ${nameDirectories(entry.leftOut)}`] : []),
    ].join("; "),
  );
  return {
    summary: `${verb} ${removed.length}, kept ${kept.length}`,
    acted: removed.length > 0,
    details: [...removals, ...kept.map(keptLine)],
    warnings: removed.flatMap(({ tree, archiveError }) => (archiveError ? `${tree.mark.name}: ${archiveError}` : [])),
    failed,
  };
}

function workspacesArea({ workspaces }: Collected, verb: string, env: Env): Area {
  if (!workspaces) return { summary: "add --all to sweep every room", skipped: true };
  const { removed, missing, kept, retained, failed } = workspaces;
  return {
    summary: `${verb} ${removed.length}, kept ${kept}`,
    acted: removed.length > 0,
    details: [
      ...removed.map(({ room, reason }) => `${verb} ${basename(room.state)}: ${REASONS[reason]}`),
      ...missing.map(
        ({ room: { state, record }, since }) =>
          `kept ${basename(state)}: ${tilde(record.root, env)} has been missing for ${formatAge(Date.now() - since)} ` +
          `of ${formatAge(MISSING_MS)}; if it has moved, run \`rimz workspace migrate\``,
      ),
    ],
    warnings: retained.map(({ path, error }) => `kept ${basename(path)}: ${error}`),
    failed,
  };
}

function databaseArea({ database }: Collected): Area {
  if (!database) return { summary: NO_STORE, skipped: true };
  if (database.damage === undefined) return { summary: "sound" };
  return { summary: "corrupt", warnings: [`${database.damage}; \`rimz reset\` sets it aside and starts a new one`] };
}
