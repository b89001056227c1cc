import { existsSync } from "node:fs";
import { folderTrustOf } from "../adapters/folder-trust.ts";
import { readSettingsFile, writeSettingsFile } from "../adapters/settings/file.ts";
import { applyInverse } from "../adapters/settings/inverse.ts";
import { type EditNote, forgetEdit, type Inverse, removeMade } from "../adapters/settings/ledger.ts";
import { type Env, rimzHome } from "../os/paths.ts";
import { underLock } from "./folders.ts";

/** Takes back a folder's trust that we wrote. What the user answered in the agent itself has no note, and stays. */
export async function untrustFolder(note: EditNote, inverse: Inverse, env: Env): Promise<void> {
  const { kind, file } = note;
  if (existsSync(file)) {
    const syntax = await folderTrustOf(kind).syntax();
    await underLock({ kind, file, env, retry: "`rimz uninstall`" }, async () => {
      const before = readSettingsFile(file) ?? "";
      const after = applyInverse(syntax, before, inverse);
      if (after !== before) writeSettingsFile(file, after);
    });
  }
  forgetEdit(rimzHome(env), note);
  removeMade(note);
}
