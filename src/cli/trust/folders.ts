import { UserError } from "../../os/errors.ts";
import { tilde } from "../../os/paths.ts";
import { type FolderEdit, planFolderEdit, trustFolder } from "../../trust/folders.ts";
import type { Context } from "../context.ts";
import { unifiedDiff } from "../hooks/diff.ts";

/** Does one part of the work. What the user can mend is a warning, so that it holds back no other part. */
export async function orWarn<Result>(
  what: string,
  { out }: Context,
  work: () => Result | Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    out.warn(`${what}: ${error.message}`, error.fix);
    return undefined;
  }
}

export async function planFolders(kinds: readonly string[], folder: string, context: Context): Promise<FolderEdit[]> {
  const edits: FolderEdit[] = [];
  for (const kind of kinds) {
    const edit = await orWarn(notTrusted(kind), context, () => planFolderEdit(kind, folder, context.env));
    if (edit) edits.push(edit);
  }
  return edits;
}

export async function writeFolder(kind: string, folder: string, context: Context, shown?: FolderEdit): Promise<void> {
  const { env, out } = context;
  const written = await orWarn(notTrusted(kind), context, () => trustFolder(kind, folder, env, shown));
  if (written) out.note(`${kind} now trusts ${tilde(folder, env)}`);
}

/** Shows the edits, and makes them on a yes. Undefined where no answer was given. */
export async function askFolderTrust(
  edits: readonly FolderEdit[],
  folder: string,
  context: Context,
): Promise<boolean | undefined> {
  if (edits.length === 0) return undefined;
  context.out.note([
    "",
    "An agent that trusts a folder loads the settings and hooks that it finds there, and in its worktrees.",
    // With no lines of context, since these files can hold keys.
    ...edits.map((edit) => unifiedDiff(edit, 0)),
  ]);
  const { consents } = await import("../hooks/ask.ts");
  const kinds = edits.map(({ kind }) => kind).join(" and ");
  const answer = await consents(`Trust ${tilde(folder, context.env)} for ${kinds}?`);
  if (answer) for (const edit of edits) await writeFolder(edit.kind, folder, context, edit);
  return answer;
}

function notTrusted(kind: string): string {
  return `the folder is not trusted for ${kind}`;
}
