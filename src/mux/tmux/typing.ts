import type { Key, Screen } from "../multiplexer.ts";
import type { ControlClient } from "./control.ts";

const KEY_NAMES: Partial<Record<Key, string>> = { "shift-tab": "BTab", backspace: "BSpace" };

let pastes = 0;

export async function readScreen(client: ControlClient, pane: string): Promise<Screen> {
  const [lines, [state = ""]] = await Promise.all([
    client.send("capture-pane", "-pe", "-t", pane),
    client.send("display-message", "-p", "-t", pane, "#{cursor_x} #{cursor_y} #{cursor_flag} #{pane_in_mode}"),
  ]);
  const [x = 0, y = 0, visible, modes] = state.split(" ").map(Number);
  return { lines, cursor: { x, y, visible: visible === 1 }, inMode: modes !== 0 };
}

/** A paste reaches this one pane's program, whatever mode the pane is in and whichever panes share its keys. */
export async function pasteInto(
  client: ControlClient,
  pane: string,
  pieces: readonly string[],
  bracketed: boolean,
): Promise<void> {
  const buffer = `rimz-${process.pid}-${pastes++}`;
  const commands = pieces
    .filter((piece) => piece !== "")
    .flatMap((piece) => [
      ["set-buffer", "-b", buffer, "--", piece],
      ["paste-buffer", bracketed ? "-prd" : "-rd", "-b", buffer, "-t", pane],
    ]);
  try {
    await client.sendTogether(commands);
  } catch (error) {
    await client.send("delete-buffer", "-b", buffer).catch(() => {});
    throw error;
  }
}

export async function pressKeys(client: ControlClient, pane: string, keys: readonly Key[]): Promise<void> {
  if (keys.every((key) => key === "enter")) return pasteInto(client, pane, ["\r".repeat(keys.length)], false);
  const names = keys.map((key) => KEY_NAMES[key] ?? key.replace("ctrl-", "C-"));
  const send = ["send-keys", "-t", pane, ...names];
  const [[shared], [own]] = await Promise.all([
    client.send("display-message", "-p", "-t", pane, "#{pane_synchronized}"),
    client.send("show-options", "-pqv", "-t", pane, "synchronize-panes"),
  ]);
  // The keys would go to every pane of the tab.
  const unshare = ["set-option", "-p", "-t", pane, "synchronize-panes", "off"];
  const restore = ["set-option", own ? "-p" : "-pu", "-t", pane, "synchronize-panes", ...(own ? [own] : [])];
  await client.sendTogether(shared === "1" ? [unshare, send, restore] : [send]);
}
