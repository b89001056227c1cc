import { isatty } from "node:tty";
import { UserError } from "../../os/errors.ts";
import { inheritedWorkspace } from "../../room/workspace.ts";
import type { Item } from "../../upkeep/install/step.ts";
import { carryOut, planUninstallation, programItem } from "../../upkeep/install/uninstall.ts";
import { Removal } from "../../upkeep/removal.ts";
import { defineCommand, toggle } from "../command.ts";
import { refuseAgent } from "../config/user-only.ts";

export const command = defineCommand({
  summary: "End all rooms, undo RimZ's edits to your files, and remove it",
  details:
    "It first lists what goes and what stays, and asks. " +
    "Worktrees, the trash of removed ones and your definitions always stay.",
  flags: {
    state: toggle("Also delete the rooms' history, and the builds"),
    config: toggle("Also delete RimZ's settings and trust grants"),
    all: toggle("Same as --state --config"),
    keepBinary: toggle("Leave the npm package installed"),
    yes: toggle("Do not ask; needed without a terminal", { short: "y" }),
  },
  examples: ["rimz uninstall", "rimz uninstall --all --yes"],
  async run({ state, config, all, keepBinary, yes }, context) {
    const { env, cwd, out } = context;
    const uninstalling = { env, cwd, removal: new Removal(env), state: state || all, config: config || all };
    await refuseAgent(context, "uninstall RimZ");
    if (inheritedWorkspace(env)) {
      throw new UserError("failed", "uninstalling would close the pane that it runs in", {
        fix: "detach and rerun from outside the RimZ room",
      });
    }
    const items = await planUninstallation(uninstalling);
    const program = programItem(env, keepBinary);
    out.note(preview([...items, program]));
    if (!yes && !(await isConfirmed())) return out.note("Uninstall aborted; nothing changed.");

    const failures = await carryOut(items, program, uninstalling, (what) => out.note(`Removed ${what}`));
    if (failures.length === 0) return out.note("Uninstall complete.");
    const lines = failures.map(({ message, fix }) => `${message}; ${fix}`);
    throw new UserError("failed", ["uninstall incomplete:", ...lines].join("\n"), {
      fix: "`rimz` is still installed: mend these, and run this again",
    });
  },
});

function preview(items: readonly Item[]): string[] {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`), ""] : [];
  const removed = items.flatMap((item) => ("remove" in item ? item.remove : []));
  const kept = items.flatMap((item) => ("keep" in item ? item.keep : []));
  return [...section("To remove:", removed), ...section("To keep:", kept)];
}

async function isConfirmed(): Promise<boolean> {
  if (isatty(0)) return (await (await import("../hooks/ask.ts")).consents("Uninstall RimZ?")) === true;
  throw new UserError("failed", "there is no terminal to ask at, and nothing was changed", {
    fix: "pass --yes to confirm without a terminal",
  });
}
