import { type Layout, SIDEBAR_MARK, type Tab } from "../multiplexer.ts";
import { unescapeName } from "./syntax.ts";

export const IS_SIDEBAR = `#{m:/bin/sh -c * ${SIDEBAR_MARK} *,#{pane_start_command}}`;
/** The name that we last gave a tab in place of tmux's automatic one. */
export const STAND_IN_OPTION = "@rimz_name";
export const MARK_OPTION = "@rimz_mark";

// The name of a window or a directory may hold tabs and newlines, so these come last, parted by a word that neither
// can hold. Rows start with that word too.
const ROW = `row-${Math.random().toString(36).slice(2)}\t`;

export const PANE_FORMAT =
  ROW +
  [
    "#{window_id}",
    "#{window_width}",
    `#{window_active}#{window_zoomed_flag}#{pane_active}#{pane_dead}${IS_SIDEBAR}`,
    `#{?automatic-rename,tmux,#{?#{==:#{window_name},#{${STAND_IN_OPTION}}},ours,}}`,
    "#{pane_id}",
    "#{pane_pid}",
    "#{pane_tty}",
    "#{pane_width}",
    "#{pane_height}",
    `#{${MARK_OPTION}}`,
    "#{pane_title}",
    "#{pane_current_command}",
    `#{window_name}.${ROW}#{pane_current_path}`,
  ].join("\t");

export function parseLayout(sessionName: string, paneLines: string[], clientFlags: string[]): Layout {
  const tabs = new Map<string, Tab>();
  for (const row of `\n${paneLines.join("\n")}`.split(`\n${ROW}`).slice(1)) {
    const [tabId = "", tabWidth, flags = "", automatic, id = "", pid, tty = "", width, height, ...texts] =
      row.split("\t");
    const [mark = "", title = "", command = "", ...rest] = texts;
    const [name = "", cwd = ""] = rest.join("\t").split(`.${ROW}`);
    const [tabActive = false, zoomed = false, active = false, dead = false, sidebar = false] = [...flags].map(
      (flag) => flag === "1",
    );
    const tab = tabs.getOrInsertComputed(tabId, () => ({
      id: tabId,
      name: unescapeName(name),
      mark,
      automaticName: automatic !== "",
      standIn: automatic === "ours",
      width: Number(tabWidth),
      active: tabActive,
      zoomed,
      panes: [],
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
