import { resolve } from "node:path";
import { applyChange, type HookedAdapter, planUninstall } from "../../adapters/hook-changes.ts";
import { hooksInstalled } from "../../adapters/hook-files.ts";
import { adapters } from "../../adapters/registry.ts";
import { type EditNote, notedEdits, removeMade } from "../../adapters/settings/ledger.ts";
import { linkedSkillRoots, unlinkSkills } from "../../definitions/uninstall.ts";
import { tilde } from "../../os/paths.ts";
import { untrustFolder } from "../../trust/uninstall.ts";
import type { Item, Step } from "./step.ts";

/** Hooks and folder trust are one step, because one file can hold both and they are undone newest first. */
export const agentSettings: Step = ({ env, removal }) => {
  const hooked = adapters.filter((adapter): adapter is HookedAdapter => adapter.hooks !== undefined);
  const hooks = (adapter: HookedAdapter, file: string, note?: EditNote): Item => ({
    remove: `the hooks in ${tilde(file, env)}`,
    async run() {
      applyChange(await planUninstall(adapter, env, file), env);
      if (note) removeMade(note);
    },
  });
  const notes = notedEdits(removal.home);
  const noted = notes.flatMap((note): Item[] => {
    const { kind, file, trust } = note;
    if (!trust) return hooked.filter((adapter) => adapter.kind === kind).map((adapter) => hooks(adapter, file, note));
    const remove = `the trust for ${tilde(trust.folder, env)} in ${tilde(file, env)}`;
    return [{ remove, run: () => untrustFolder(note, trust, env) }];
  });
  // Settings that are shared between machines can have hooks that were installed on another.
  const others = hooked.flatMap((adapter) => {
    const file = resolve(adapter.hooks.file(env));
    const isNoted = notes.some((note) => note.file === file && !note.trust);
    return !isNoted && hooksInstalled(adapter, env) ? hooks(adapter, file) : [];
  });
  return [...noted, ...others];
};

export const skillLinks: Step = ({ env }) =>
  linkedSkillRoots(env).map((root) => ({
    remove: `the links to your skill library in ${tilde(root, env)}`,
    run: () => unlinkSkills(root, env),
  }));
