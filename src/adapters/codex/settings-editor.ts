import { hookCommand } from "../hook-command.ts";
import type { SettingsEditor } from "../installer.ts";
import { withHooks, withoutHooks } from "../settings/hook-table.ts";
import { toml } from "../settings/toml.ts";
import { HOOK_EVENTS, INSTALLED_REPORTER } from "./reporting.ts";
import { withoutTitleItems, withTitleItems } from "./settings-title.ts";
import { realignTrust } from "./settings-trust.ts";

export const editor: SettingsEditor = {
  install(current, names) {
    const edited = withHooks(toml, current, HOOK_EVENTS, hookCommand(INSTALLED_REPORTER));
    return withTitleItems(realignTrust(current, edited, names));
  },
  uninstall: (current, names) => realignTrust(current, withoutHooks(toml, withoutTitleItems(current)), names),
};
