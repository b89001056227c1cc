import { errorCode, errorMessage, UserError } from "../../os/errors.ts";
import { type Env, tilde } from "../../os/paths.ts";
import { shellLine } from "../../os/shell.ts";
import { agentSettings, skillLinks } from "./edits.ts";
import { home, pruneHome } from "./home.ts";
import { installation, npm, PACKAGE_NAME } from "./npm.ts";
import { repositories } from "./repositories.ts";
import { rooms } from "./rooms.ts";
import type { Item, Step, Uninstalling } from "./step.ts";

/** In order: rooms first, since a live one would write things back, and the home last, since the others read it. */
const STEPS: Record<string, Step> = {
  rooms,
  "agents' settings": agentSettings,
  "skill links": skillLinks,
  repositories,
  "RimZ's home": home,
};

export async function planUninstallation(uninstalling: Uninstalling): Promise<Item[]> {
  const items: Item[] = [];
  for (const [name, step] of Object.entries(STEPS)) {
    try {
      items.push(...(await step(uninstalling)));
    } catch (error) {
      // What cannot be looked at fails in its turn, and holds back nothing else.
      items.push({ remove: `${name}, which cannot be read`, run: () => Promise.reject(error) });
    }
  }
  return items;
}

export function programItem(env: Env, keeps: boolean): Item {
  const { directory, prefix } = installation();
  if (prefix === undefined) return { keep: `the checkout ${tilde(directory, env)}, which this rimz runs from` };
  if (keeps) return { keep: `the package ${tilde(directory, env)}` };
  const args = ["uninstall", "--global", `--prefix=${prefix}`, PACKAGE_NAME];
  const failure = { what: "npm could not remove it", fix: `run as its owner: ${shellLine(["npm", ...args])}` };
  return { remove: `the package ${tilde(directory, env)}`, run: () => npm(args, env, failure) };
}

/** Does each item, whichever fail, and gives the failures. After one the program stays, for another try. */
export async function carryOut(
  items: readonly Item[],
  program: Item,
  uninstalling: Uninstalling,
  done: (what: string) => void,
): Promise<UserError[]> {
  const failures: UserError[] = [];
  const attempt = async (what: string, work: () => unknown): Promise<boolean> => {
    try {
      await work();
      return true;
    } catch (error) {
      const usual = errorCode(error) ? "check that path's permissions" : "remove it yourself";
      const fix = error instanceof UserError ? error.fix : usual;
      failures.push(new UserError("failed", `${what}: ${errorMessage(error)}`, { fix }));
      return false;
    }
  };
  const run = async (item: Item): Promise<void> => {
    if ("remove" in item && (await attempt(item.remove, item.run))) done(item.remove);
  };
  for (const item of items) await run(item);
  await attempt("empty folders", () => pruneHome(uninstalling));
  if (failures.length === 0) await run(program);
  return failures;
}
