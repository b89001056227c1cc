import { Git } from "../git/git.ts";
import { OUTSIDE_SUBMODULES } from "../git/status.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import { BOARD } from "../worktrees/board.ts";
import { DRAFT } from "./board-file.ts";
import type { Cohort } from "./cohort.ts";

const MOST_NAMED = 20;

/** Refuses a hand-off that would leave work outside Git, where the next owner's diff would not show it. */
export async function requireClean({ checkout, git }: Cohort, { env }: Caller): Promise<void> {
  if (!git) return;
  const rows = await new Git(checkout, env).list([
    ...[`--git-dir=${git.directory}`, `--work-tree=${git.root}`],
    ...["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", OUTSIDE_SUBMODULES],
    ...["--", ".", `:(exclude)${BOARD}`, `:(exclude)${DRAFT}`],
  ]);
  if (rows.length === 0) return;
  const more = rows.length > MOST_NAMED ? [`and ${rows.length - MOST_NAMED} more`] : [];
  const paths = [...rows.slice(0, MOST_NAMED).map((row) => row.slice(3)), ...more];
  throw new UserError(
    "failed",
    ["a hand-off needs a clean checkout, and these are not committed:", ...paths].join("\n"),
    {
      fix: "commit what belongs to the work, remove the rest, and flip again",
    },
  );
}
