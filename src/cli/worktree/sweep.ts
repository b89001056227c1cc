import { UserError } from "../../os/errors.ts";
import { sweepTrees } from "../../worktrees/remove.ts";
import { RoomLink } from "../../worktrees/room-link.ts";
import { defineCommand, json, toggle } from "../command.ts";
import { keptLine, removedJson, removedLines } from "./receipt.ts";
import { repositoryOf } from "./repository.ts";

export const command = defineCommand({
  summary: "Remove every worktree that is clean, landed and unused",
  flags: { dryRun: toggle("Only say what would happen"), json },
  async run({ dryRun }, context) {
    const repository = repositoryOf(context);
    const { removed, kept, failed } = await sweepTrees(repository, { room: new RoomLink(repository), dryRun });
    const report = {
      removed: removed.map((each) => ({ ...removedJson(each), archive_error: each.archiveError })),
      kept: kept.map(({ tree, reasons }) => ({
        name: tree.mark.name,
        path: tree.path,
        reasons: [...new Set(reasons.map(({ code }) => code))],
        details: reasons.map(({ text }) => text),
      })),
      failed,
    };
    context.out.result(report, () => [...removed.flatMap((each) => removedLines(each)), ...kept.map(keptLine)]);
    if (removed.length + kept.length + failed.length === 0) context.out.note("There are no worktrees to sweep.");
    const failures = [
      ...failed.map(({ path, error }) => `could not remove ${path}: ${error}`),
      ...report.removed.flatMap(({ name, archive_error }) => (archive_error ? `${name}: ${archive_error}` : [])),
    ];
    if (failures.length > 0) throw new UserError("failed", failures.join("\n"), { fix: "mend that, and sweep again" });
  },
});
