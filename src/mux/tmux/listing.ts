import { type Layout, SIDEBAR_MARK, type Tab, type TabName } from "../multiplexer.ts";
import { panesIn } from "./reopen.ts";
import { unescapeName } from "./syntax.ts";

export const IS_SIDEBAR = `#{m:/bin/sh -c * ${SIDEBAR_MARK} *,#{pane_start_command}}`;

// The name of a window or a directory may hold tabs and newlines, so these come last, parted by a word that neither
// can hold. Rows start with that word too.
const ROW = `row-${Math.random().toString(36).slice(2)}\t`;

export const PANE_FORMAT =
  ROW +
  [
    "#{window_id}",
    "#{window_width}",
    "#{window_layout}",
    `#{window_active}#{window_zoomed_flag}#{pane_active}#{pane_dead}${IS_SIDEBAR}`,
    "#{automatic-rename}",
    "#{pane_id}",
    "#{pane_pid}",
    "#{pane_tty}",
    "#{pane_width}",
    "#{pane_height}",
    "#{pane_title}",
    "#{pane_current_command}",
    `#{window_name}.${ROW}#{pane_current_path}`,
  ].join("\t");

export function parseLayout(
  sessionName: string,
  paneLines: string[],
  clientFlags: string[],
  given: ReadonlyMap<string, TabName>,
): Layout {
  const tabs = new Map<string, Tab>();
  for (const row of `\n${paneLines.join("\n")}`.split(`\n${ROW}`).slice(1)) {
    const [tabId = "", tabWidth, shape = "", flags = "", automatic, id = "", pid, tty = "", width, height, ...texts] =
      row.split("\t");
    const [title = "", command = "", ...rest] = texts;
    const [name = "", cwd = ""] = rest.join("\t").split(`.${ROW}`);
    const [tabActive = false, zoomed = false, active = false, dead = false, sidebar = false] = [...flags].map(
      (flag) => flag === "1",
    );
    const tab = tabs.getOrInsertComputed(tabId, () => ({
      id: tabId,
      ...naming(unescapeName(name), automatic === "1", given.get(tabId)),
      width: Number(tabWidth),
      active: tabActive,
      zoomed,
      panes: [],
      shape: { text: shape, panes: panesIn(shape) },
    }));
    const size = { width: Number(width), height: Number(height) };
    tab.panes.push({
      id,
      tab: tabId,
      pid: Number(pid),
      tty,
      ...size,
      title,
      command,
      cwd,
      active,
      dead,
      sidebar,
    });
  }
  const watched = clientFlags.some((flags) => flags.split(",").includes("focused"));
  return { sessionName, tabs: [...tabs.values()], attached: clientFlags.length > 0, watched };
}

function naming(name: string, byTmux: boolean, given: TabName | undefined) {
  const standIn = !byTmux && given?.automatic === true && given.text === name;
  return { name, mark: given?.mark ?? "", automaticName: byTmux || standIn, standIn };
}
