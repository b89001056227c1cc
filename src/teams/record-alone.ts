import { join } from "node:path";
import { loadConfig } from "../config/load.ts";
import { UserError } from "../os/errors.ts";
import { makeDirectory } from "../os/files.ts";
import { takeLock } from "../os/lock.ts";
import { type Env, rimzHome } from "../os/paths.ts";
import { boardPath, openBoard, saveEdit } from "./board-file.ts";
import { checkoutAt, recordEdit } from "./record.ts";

const PATIENCE_MS = 10_000;

/** Records in a project that has no room, and so no server to keep two writers apart. */
export async function recordAlone(entry: { section: string; text: string }, cwd: string, env: Env) {
  const checkout = checkoutAt(cwd, env.RIMZ_WORKTREE_PATH);
  const edit = recordEdit(entry, "user", loadConfig(env).config.timezone);
  const cache = join(rimzHome(env), "cache");
  makeDirectory(cache);
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await Bun.sleep(5 + 10 * Math.random())) {
    const lock = takeLock(join(cache, "boards.lock"));
    if (!lock) continue;
    const board = openBoard(checkout);
    saveEdit(checkout, board, edit);
    lock.close();
    return { by: "user", began: board.text === "" ? boardPath(checkout) : null };
  }
  throw new UserError("failed", "another `rimz teams record` holds the board", { fix: "try again once it has ended" });
}
