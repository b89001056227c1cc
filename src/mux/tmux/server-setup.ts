import type { ControlClient } from "./control.ts";
import { IS_SIDEBAR } from "./listing.ts";
import { commandLine, keyName } from "./syntax.ts";

/** On a room's session our client would count as attached and suppress focus events, so it sits on this one. */
export const HELPER_SESSION = "rimz-helper";
/** A room's option that names its window in the helper. Renaming that window rings the room's server, with no fork. */
export const BELL_OPTION = "@rimz";

// Global hooks at an index of our own: a session's hook would silence the user's global one.
const HOOK_INDEX = 7469;
const RING = `run-shell -bC "rename-window -t #{${BELL_OPTION}} look"`;
// Without the spinners and blinking marks that change an agent's title many times a second.
const STEADY_TITLE = "#{s/[^ |a-zA-Z0-9]//:pane_title}";

const HOOKS: Record<string, string> = {
  ...Object.fromEntries(
    [
      "client-attached",
      "client-focus-in",
      "client-focus-out",
      "pane-died",
      "session-window-changed",
      "window-layout-changed",
      "window-linked",
      "window-pane-changed",
      "window-resized",
      "window-unlinked",
    ].map((hook) => [hook, `if -F '#{${BELL_OPTION}}' { ${RING} }`]),
  ),
  "pane-title-changed":
    `if -F '#{&&:#{${BELL_OPTION}},#{!=:${STEADY_TITLE},#{@rimz_title}}}' ` +
    `{ set -pF @rimz_title '${STEADY_TITLE}' ; ${RING} }`,
};

// Control clients have no tty, and are named `client-<pid>` instead.
const TURN_AWAY =
  "if -F '#{m:client-*,#{hook_client}}' {} { if -F '#{==:#{S:x},x}' " +
  `{ run-shell -C "detach-client -t '#{hook_client}'" } { run-shell -C "switch-client -n -c '#{hook_client}'" } }`;

/** For the helper session, whatever the user's global options say. */
export const HELPER_SETUP: string[][] = [
  ["set-option", "-t", `=${HELPER_SESSION}:`, "destroy-unattached", "off"],
  ["set-option", "-t", `=${HELPER_SESSION}:`, "detach-on-destroy", "on"],
  ["set-hook", "-t", `=${HELPER_SESSION}:`, "client-session-changed", TURN_AWAY],
];

/** Set where we turned `focus-events` on. It is kept in tmux, since another room's server may be the last to leave. */
const UNDO_FOCUS_EVENTS = "@rimz_focus_events";

const TOGGLE_SIDEBAR =
  `if -F '${IS_SIDEBAR}' ` +
  "{ if -F '#{m:*1*,#{P:#{pane_last}}}' { last-pane } { select-pane -t :.+ } } " +
  `{ run-shell -C "select-pane -t '#{P:#{?${IS_SIDEBAR},#{pane_id},}}'" }`;

export async function assertServerSetup(client: ControlClient, focusKey: string | undefined): Promise<boolean> {
  const [focusEvents, bindings] = await Promise.all([
    client.send("show-options", "-sv", "focus-events"),
    // With no binding at all, tmux says that the table does not exist.
    client.send("list-keys", "-T", "root").catch(() => []),
  ]);
  const commands = Object.entries(HOOKS).map(([hook, command]) => [
    "set-hook",
    "-g",
    `${hook}[${HOOK_INDEX}]`,
    command,
  ]);
  if (focusEvents[0] !== "on") {
    commands.push(["set-option", "-s", UNDO_FOCUS_EVENTS, "1"]);
    commands.push(["set-option", "-s", "focus-events", "on"]);
  }
  const key = focusKey && keyName(focusKey);
  const free = !bindings.some((binding) => boundKey(binding) === key && !isOurs(binding));
  commands.push(...keyCommands(bindings, free ? key : undefined));
  await Promise.all(commands.map((words) => client.send(...words)));
  return free;
}

function boundKey(binding: string): string | undefined {
  return /-T root\s+(\S+)/.exec(binding)?.[1];
}

function isOurs(binding: string): boolean {
  return binding.includes(`#{${BELL_OPTION}}`);
}

function keyCommands(bindings: string[], key: string | undefined): string[][] {
  const commands: string[][] = [];
  const ours = bindings.find(isOurs);
  const oldKey = ours && boundKey(ours);
  if (oldKey === key) return commands;
  if (oldKey) commands.push(["unbind-key", "-n", oldKey]);
  if (!key) return commands;
  // Other sessions still get the key.
  const action = `if -F '#{${BELL_OPTION}}' { ${TOGGLE_SIDEBAR} } { ${commandLine(["send-keys", key])} }`;
  return [...commands, ["bind-key", "-n", key, action]];
}

/** Closes a room's window in the helper; the last room's also undoes the set-up. One command list, so one step. */
export function releaseCommands(bell: string, bindings: string): string[][] {
  const undo = Object.keys(HOOKS).map((hook) => ["set-hook", "-gu", `${hook}[${HOOK_INDEX}]`]);
  undo.push(["if-shell", "-F", `#{${UNDO_FOCUS_EVENTS}}`, "set-option -s focus-events off"]);
  undo.push(["set-option", "-su", UNDO_FOCUS_EVENTS], ...keyCommands(bindings.split("\n"), undefined));
  return [
    ["if-shell", "-F", "-t", bell, "#{==:#{session_windows},1}", undo.map(commandLine).join(" ; ")],
    ["kill-window", "-t", bell],
  ];
}
