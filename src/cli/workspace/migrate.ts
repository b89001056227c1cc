import { join } from "node:path";
import { listDirectory } from "../../os/files.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { schemas } from "../../server/features.ts";
import { migrateRoom, roomOnceAt } from "../../upkeep/migrate.ts";
import { Removal } from "../../upkeep/removal.ts";
import { defineCommand, required } from "../command.ts";
import { refuseForeign } from "../upkeep/room.ts";

export const command = defineCommand({
  summary: "Carry a room's history over to a project that has moved",
  details: "Run it with the old room closed, and before you open one in the new place. Trust is not carried over.",
  args: {
    old_root: required("Where the project was. It need not exist"),
    new_root: required("Where it is now"),
  },
  examples: ["rimz workspace migrate ~/code/ledger ~/src/ledger"],
  async run({ old_root, new_root }, { env, out }) {
    const removal = new Removal(env);
    const to = resolveWorkspace(new_root, env);
    const room = roomOnceAt(old_root, removal.home);
    refuseForeign(room.state, removal);
    const { messages, events } = await migrateRoom(room, to, { removal, schemas, env });
    out.print([
      `migrated ${room.record.id} -> ${to.id}`,
      `  old root: ${room.record.root}`,
      `  new root: ${to.root}`,
      `  messages: ${messages}`,
      `  events:   ${events}`,
    ]);
    if (listDirectory(join(to.root, ".git/worktrees")).length > 0)
      out.note("Its worktrees still point at the old place: run `git worktree repair` in the new one.");
  },
});
