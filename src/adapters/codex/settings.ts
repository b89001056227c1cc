import { join } from "node:path";
import type { HookInstaller } from "../installer.ts";
import { installedHooks } from "./installed.ts";
import { codexHome, HOOK_EVENTS } from "./reporting.ts";

export const hooks: HookInstaller = {
  file: (env) => join(codexHome(env), "config.toml"),
  count: HOOK_EVENTS.length,
  // By the text, outside comments, so that the server needs no TOML parser for it.
  isPresent: (current) => /^(?![ \t]*#).* rimz-hook codex /m.test(current),
  editor: async () => (await import("./settings-editor.ts")).editor,
  awaitsUser: (env) => installedHooks(env).some(({ isReviewed }) => !isReviewed),
  nextStep: "Codex runs new hooks only once you trust them: accept its review at the next start, or type /hooks in it.",
};
