import { errorCode, errorMessage, UserError } from "../../os/errors.ts";
import { userHome } from "../../os/paths.ts";
import { resolveWorkspace, workspaceId } from "../../room/workspace.ts";
import type { Context } from "../context.ts";
import { reopenRoom, wantsRoomColor } from "../room/enter.ts";
import { startRoom } from "../room/start.ts";
import { type Effect, type Event, type Manager, newManager, reduce } from "./manager.ts";
import { FullScreen } from "./screen.ts";
import { listChildren, surveyRooms } from "./survey.ts";
import { renderManager } from "./view.ts";

const REFRESH_MS = 1500;
const ENTERING = { attach: true, noAttach: false, print: false };

/** Shows the manager, and again after each room that is entered from it, until the user quits. */
export async function runManager(context: Context): Promise<void> {
  let state = newManager(userHome(context.env));
  for (;;) {
    const chosen = await choose(reduce(state, await surveyRooms(context)).state, context);
    if (chosen.effect.type === "quit") return;
    const notice = await visit(chosen.effect, context).catch((error: unknown) => {
      if (!(error instanceof UserError) && !errorCode(error)) throw error;
      return `${errorMessage(error)}${error instanceof UserError ? `; ${error.fix}` : ""}`;
    });
    state = { ...chosen.state, selector: undefined, filtering: false, notice };
  }
}

async function choose(initial: Manager, context: Context): Promise<{ state: Manager; effect: Effect }> {
  const { promise, resolve, reject } = Promise.withResolvers<{ state: Manager; effect: Effect }>();
  let state = initial;
  let isDone = false;
  const hear = (event: Event): void => {
    if (isDone) return;
    const { effect, state: next } = reduce(state, event);
    state = next;
    if (!effect) screen.paint(renderManager(state));
    else if (effect.type === "browse") hear(listChildren(effect.root, context.env));
    else {
      isDone = true;
      resolve({ state, effect });
    }
  };
  using screen = new FullScreen(wantsRoomColor(context) ? "color" : "attributes", hear);
  screen.measure();
  const refresh = (): Promise<void> => surveyRooms(context).then(hear);
  const timer: Timer = setTimeout(() => refresh().then(() => isDone || timer.refresh(), reject), REFRESH_MS);
  return await promise.finally(() => clearTimeout(timer));
}

/** Returns when the user detaches, with a notice if the multiplexer failed. */
async function visit({ type, root }: Effect & { root: string }, context: Context): Promise<string | undefined> {
  const { env } = context;
  const { attach } = await (type === "create"
    ? startRoom(resolveWorkspace(root, env), ENTERING, context)
    : reopenRoom({ id: workspaceId(root), root }, ENTERING, context));
  // Synchronous, so that nothing of ours reads the keys that are meant for the room.
  const { success, stderr } = Bun.spawnSync(attach, { env, stdio: ["inherit", "inherit", "pipe"] });
  return success ? undefined : stderr.toString().trim() || "the room's session ended abruptly";
}
