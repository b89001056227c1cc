import { formatAge, formatBytes } from "../../term/format.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { damagedEntries, type Entry, KEEP_MS, trashEntries } from "../../worktrees/trash/entry.ts";
import { restoreEntry } from "../../worktrees/trash/restore.ts";
import { inTurn, settled } from "../../worktrees/turn.ts";
import { defineCommand, json, optional } from "../command.ts";
import type { Output } from "../output.ts";
import { fieldLines, nameDirectories } from "./receipt.ts";
import { repositoryOf } from "./repository.ts";

const HEADINGS = ["WORKTREE", "BRANCH", "REMOVED", "SIZE", "ID"];

export const command = defineCommand({
  summary: "Bring a removed worktree back, or list the trash",
  args: { name: optional("The worktree's name, for the last one removed, or an id from the list") },
  flags: { json },
  examples: ["rimz worktree restore", "rimz worktree restore billing"],
  async run({ name }, context) {
    const { out } = context;
    const repository = repositoryOf(context);
    for (const directory of damagedEntries(repository))
      out.warn(`the record of ${directory} is damaged, so it cannot be restored`, "copy what you need from its files/");
    if (name === undefined) {
      await settled(repository);
      return listTrash(trashEntries(repository), out);
    }
    const { entry, branch } = await inTurn(repository, () => restoreEntry(repository, name));
    if (branch !== entry.head.branch)
      out.warn(`${entry.head.branch} has moved on or is checked out elsewhere, so the tree is on ${branch}`);
    out.result({ name: entry.mark.name, path: entry.path, branch, left_out: entry.leftOut }, () => [
      `restored ${entry.mark.name}`,
      ...fieldLines({ path: entry.path, branch: branch ?? "(detached)", without: nameDirectories(entry.leftOut) }),
    ]);
  },
});

function listTrash(entries: Entry[], out: Output): void {
  const listed = entries.map(({ id, mark, path, head, removedAt, keptBytes, leftOut }) => ({
    id,
    name: mark.name,
    path,
    branch: head.branch,
    removed_at: new Date(removedAt).toISOString(),
    expires_at: new Date(removedAt + KEEP_MS).toISOString(),
    bytes: keptBytes,
    left_out: leftOut,
  }));
  const rows = listed.map(({ name, branch, removed_at, bytes, id }) =>
    [name, branch ?? "(detached)", `${formatAge(Date.now() - Date.parse(removed_at))} ago`, formatBytes(bytes), id].map(
      (text) => span(text),
    ),
  );
  if (rows.length === 0 && !out.isJson) out.note("The trash is empty.");
  else out.result(listed, () => table([HEADINGS.map((text) => span(text, { dim: true })), ...rows]));
}
