import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { HookInstaller } from "../installer.ts";
import { listHooks } from "../settings/hook-table.ts";
import { claudeHome, HOOK_EVENTS } from "./reporting.ts";

export const hooks: HookInstaller = {
  file: (env) => join(claudeHome(env), "settings.json"),
  count: HOOK_EVENTS.length,
  isPresent: (current) => listHooks(parse(current)).some((hook) => hook.ours),
  editor: async () => (await import("./settings-editor.ts")).editor,
};
