import { readFileSync, statSync } from "node:fs";
import { UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { freeBackup } from "./backup.ts";
import { configFile, isPresent } from "./files.ts";
import { missingFiles, TEMPLATE_FILES, template } from "./template.ts";
import { whileLocked, writeSettings } from "./write.ts";

export interface Written {
  file: string;
  /** Where the text that it replaced was saved. */
  backup: string | undefined;
}

/** Writes the templates. Files that exist stop it, unless `force` has them saved and replaced. */
export function writeTemplates(env: Env, { force }: { force: boolean }): Written[] {
  return whileLocked(env, () => {
    const targets = TEMPLATE_FILES.map((name) => ({ file: configFile(name, env), text: template(name) }));
    const present = targets.map(({ file }) => file).filter(isPresent);
    if (!force && present.length > 0) {
      throw new UserError("failed", `${present.join(" and ")} already ${present.length > 1 ? "exist" : "exists"}`, {
        fix: "add --print to see the templates, or --force to start again and keep the old text as .bak",
      });
    }
    const irregular = present.find((file) => !ifPresent(() => statSync(file))?.isFile());
    if (irregular) {
      throw new UserError("failed", `${irregular} is not a regular file, nor a link to one`, {
        fix: "move it out of the way",
      });
    }
    return targets.map(({ file, text }) => {
      const backup = saveBackup(file, text);
      writeSettings(file, text);
      return { file, backup };
    });
  });
}

/** Writes the templates of the files that are missing, and gives those files. */
export function writeMissing(env: Env): string[] {
  return whileLocked(env, () =>
    missingFiles(env).map((name) => {
      const file = configFile(name, env);
      writeSettings(file, template(name));
      return file;
    }),
  );
}

export function saveBackup(file: string, replacement: string): string | undefined {
  const old = ifPresent(() => readFileSync(file));
  if (!old || old.equals(Buffer.from(replacement))) return undefined;
  const backup = freeBackup(file);
  writeSettings(backup, old, statSync(file).mode);
  return backup;
}
