import { installedFolderKinds } from "../../adapters/folder-trust.ts";
import { tilde } from "../../os/paths.ts";
import type { Resolution } from "../../room/workspace.ts";
import { awaitsOffer, declinedKinds, declineKinds, declineProject, grantProject } from "../../trust/decisions.ts";
import { pendingChanges } from "../../trust/diff.ts";
import { folderOf, folderRow } from "../../trust/folders.ts";
import { readProject } from "../../trust/project.ts";
import { refuseAgent } from "../config/user-only.ts";
import type { Context } from "../context.ts";
import { changeLines } from "./changes.ts";
import { askFolderTrust, orWarn, planFolders } from "./folders.ts";
import { warnAbout } from "./report.ts";

/** What a start says and asks about trust. Every failure is a warning, so that the room still opens. */
export async function offerTrust({ root, checkout }: Resolution, born: boolean, context: Context): Promise<void> {
  const { env, out } = context;
  if (born) await orWarn("the project's config is not in force", context, () => offerProject(root, context));

  const folder = folderOf(root, checkout?.root ?? root);
  const rows = installedFolderKinds(env).map((kind) => folderRow(kind, folder, env));
  for (const { kind, state, fix } of rows) if (state === "restricted") out.warn(`${kind} is restricted here`, fix);
  if (!born) return;
  const declined = declinedKinds(root, env);
  const open = rows.filter(({ kind, state }) => state === "undecided" && !declined.includes(kind));
  const kinds = open.map(({ kind }) => kind);
  if (kinds.length === 0) return;
  await orWarn("the folder is not trusted", context, () => offerFolder(kinds, root, folder, context));
}

async function offerProject(root: string, context: Context): Promise<void> {
  const { env, out, interactive } = context;
  const project = readProject(root, env);
  const file = tilde(project.path, env);
  const review = "Review it with `rimz trust`, then run `rimz trust grant`.";
  if (project.state === "stale") return out.note(`${file} has changed since you trusted it. ${review}`);
  if (!awaitsOffer(project, env)) return;
  if (!interactive) return out.note(`${file} is not trusted, so none of it is in force. ${review}`);

  await refuseAgent(context, "grant trust");
  out.note([
    "",
    `${file} can run commands as you, and does nothing until you trust it. It holds:`,
    ...changeLines(pendingChanges(project)),
  ]);
  warnAbout(project, context);
  const { consents } = await import("../hooks/ask.ts");
  const answer = await consents("Trust this project's config?");
  if (answer) grantProject(project, env);
  else if (answer === false) declineProject(project, env);
  out.note(answer ? "To undo: rimz trust revoke" : "To trust it later: rimz trust grant");
}

async function offerFolder(kinds: readonly string[], root: string, folder: string, context: Context): Promise<void> {
  const { env, out, interactive } = context;
  if (!interactive) {
    const names = kinds.join(" and ");
    return out.note(`${names} will ask whether to trust this folder. To answer now: rimz trust grant --agents`);
  }
  await refuseAgent(context, "grant trust");
  const edits = await planFolders(kinds, folder, context);
  // With nothing that can be written, the fixes have been printed, and once is enough.
  if (edits.length === 0) return declineKinds(root, kinds, env);
  const answer = await askFolderTrust(edits, folder, context);
  if (answer === false) declineKinds(root, kinds, env);
  if (!answer) out.note("To trust it later: rimz trust grant");
}
