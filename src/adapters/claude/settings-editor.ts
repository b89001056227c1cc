import { hookCommand, parseHookCommand } from "../hook-command.ts";
import type { SettingsEditor } from "../installer.ts";
import { withHooks, withoutHooks } from "../settings/hook-table.ts";
import { json } from "../settings/json.ts";
import { lineEnding, valueAt } from "../settings/syntax.ts";
import { HOOK_EVENTS, REPORTER } from "./reporting.ts";

const STATUS_LINE = ["statusLine"];
const COMMAND = [...STATUS_LINE, "command"];

export const editor: SettingsEditor = {
  install(current) {
    const text = current.trim() ? current : `{}${lineEnding(current)}`;
    return wrapStatusLine(withHooks(json, text, HOOK_EVENTS, hookCommand(REPORTER)));
  },
  uninstall: (current) => (current.trim() ? withoutHooks(json, unwrapStatusLine(current)) : current),
};

/** Only the statusline is told the cost and the size of the context. */
function wrapStatusLine(text: string): string {
  const settings = json.read(text);
  if (settings.statusLine === undefined)
    return json.add(text, STATUS_LINE, { type: "command", command: hookCommand(REPORTER) });
  const current = valueAt(settings, COMMAND);
  // Without a command to keep inside ours, an uninstall could not bring this statusline back.
  if (typeof current !== "string" || !current) return text;
  const command = hookCommand(REPORTER, (parseHookCommand(current) ?? { wrapped: current }).wrapped);
  return command === current ? text : json.replace(text, COMMAND, command);
}

function unwrapStatusLine(text: string): string {
  const ours = parseHookCommand(valueAt(json.read(text), COMMAND));
  if (!ours) return text;
  return ours.wrapped ? json.replace(text, COMMAND, ours.wrapped) : json.remove(text, STATUS_LINE);
}
