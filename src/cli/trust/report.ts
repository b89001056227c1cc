import { installedFolderKinds } from "../../adapters/folder-trust.ts";
import { tilde } from "../../os/paths.ts";
import { inheritedWorkspace, resolveWorkspace, workspaceId } from "../../room/workspace.ts";
import { span, type Tone } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { type Change, pendingChanges, type SurfaceDiff } from "../../trust/diff.ts";
import { type FolderRow, folderOf, folderRow } from "../../trust/folders.ts";
import type { Project } from "../../trust/project.ts";
import { grants } from "../../trust/records.ts";
import { projectWarnings } from "../../trust/warnings.ts";
import type { Context } from "../context.ts";
import { changeLines } from "./changes.ts";

const STATES: Record<Project["state"], { label: string; tone?: Tone; next?: string }> = {
  no_config: { label: "no project config" },
  untrusted: { label: "untrusted", tone: "warn", next: "None of it is in force. To trust it: rimz trust grant" },
  trusted: { label: "trusted", tone: "good" },
  stale: {
    label: "stale",
    tone: "warn",
    next: "It has changed since the grant, so none of it is in force. To trust it again: rimz trust grant",
  },
};

const ROW_TONES: Record<FolderRow["state"], Tone> = { decided: "good", undecided: "warn", restricted: "alarm" };

/** The project whose config a launch from here would use: that of `--root`, else of the pane, else of the directory. */
export function rootOf({ env, cwd, root }: Context): string {
  return ((root === undefined ? inheritedWorkspace(env) : undefined) ?? resolveWorkspace(root ?? cwd, env)).root;
}

export function agentsFolder(root: string, context: Context): string {
  return folderOf(root, context.root ?? context.cwd);
}

export function report(project: Project, context: Context, changes = pendingChanges(project)): void {
  const kinds = installedFolderKinds(context.env);
  if (context.out.isJson) {
    printJson(project, project.state === "stale" ? changes : undefined, kinds, context);
  } else {
    printProject(project, changes, context);
    printAgents(project.root, kinds, context);
  }
}

export function printProject(project: Project, changes: SurfaceDiff, context: Context): void {
  const { label, tone, next } = STATES[project.state];
  const heading = [span(label, { tone, bold: true }), span(`  ${tilde(project.path, context.env)}`)];
  context.out.print([heading, ...changeLines(changes)]);
  warnAbout(project, context);
  if (next) context.out.note(next);
}

export function printAgents(root: string, kinds: readonly string[], context: Context): void {
  if (kinds.length === 0) return;
  const { env, out } = context;
  const folder = agentsFolder(root, context);
  const rows = kinds
    .map((kind) => folderRow(kind, folder, env))
    .map(({ kind, state, fix }) => [span(`  ${kind}`), span(state, { tone: ROW_TONES[state] }), span(fix ?? "")]);
  out.print(["", `The agents' own trust in ${tilde(folder, env)}`, ...table(rows)]);
}

export function printJson(
  project: Project,
  changes: SurfaceDiff | undefined,
  kinds: readonly string[],
  context: Context,
): void {
  const { state, root, path, hash, grant } = project;
  warnAbout(project, context);
  context.out.json({
    state,
    workspace_id: workspaceId(root),
    project_root: root,
    config_path: path,
    record_path: grants.path(root, context.env),
    current_hash: hash ?? null,
    granted_hash: grant?.hash ?? null,
    granted_at: grant?.grantedAt ?? null,
    surface_diff: changes ? changesJson(changes) : null,
    agents: kinds.map((kind) => folderRow(kind, agentsFolder(root, context), context.env)),
  });
}

export function warnAbout(project: Project, { out }: Context): void {
  for (const { message, fix } of projectWarnings(project)) out.warn(message, fix);
}

function changesJson({ fields, prompts }: SurfaceDiff): unknown {
  const changes: Change[] = [
    ...fields.map((change) => ({ ...change, path: change.path.map(String) })),
    ...prompts.map((change) => ({ ...change, path: ["prompt-files", ...change.path] })),
  ];
  // TOML has numbers that JSON lacks.
  const spelled = (_: string, value: unknown): unknown =>
    typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value;
  return JSON.parse(JSON.stringify(changes, spelled));
}
