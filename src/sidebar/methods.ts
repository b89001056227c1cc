import * as v from "valibot";
import { presenter } from "../cards/methods.ts";
import type { Directory } from "../fleet/directory.ts";
import type { GitStanding } from "../git/standing.ts";
import { UserError } from "../os/errors.ts";
import { method } from "../rpc/method.ts";
import type { RoomView, Sources } from "./room-view.ts";
import { renderFrame } from "./view/frame.ts";
import type { Row } from "./view/model.ts";

const PRINTED_WIDTH = 46;

function gitJson({ onTrunk, midOperation, ...figures }: GitStanding) {
  return { ...figures, on_trunk: onTrunk, mid_operation: midOperation };
}

export function sidebarMethods(view: RoomView, parts: Sources & { directory: Directory }) {
  const { room, presence, directory } = parts;
  const lookAfresh = async (): Promise<void> => {
    await presence.refresh();
    room.requireSession();
  };
  return {
    "sidebar.frame": method(
      v.object({ width: v.optional(v.number()), expand: v.boolean() }),
      async ({ width, expand }) => {
        await lookAfresh();
        const still = {
          height: undefined,
          selected: undefined,
          scroll: 0,
          reveal: false,
          focused: false,
          help: false,
          spin: undefined,
        };
        return renderFrame(view.model, { ...still, width: width ?? PRINTED_WIDTH, expand }).lines;
      },
    ),

    "sidebar.snapshot": method(v.object({}), async (_, { caller }) => {
      await lookAfresh();
      const { name, counts, agents, costUsd, alerts, groups } = view.model;
      const present = presenter(parts, caller);
      const rowJson = (row: Row) =>
        row.type === "agent"
          ? { type: row.type, ...present(row.card.agent) }
          : {
              type: row.type,
              pane: directory.paneAddress(row.pane),
              program: row.program,
              command: row.commandLine ?? null,
            };
      return {
        schema: 1,
        room: { name, project_root: room.record.root, session_name: room.layout?.sessionName },
        cockpit: { agents, counts, cost_usd: costUsd ?? null },
        alerts,
        groups: groups.map(({ git, rows, ...group }) => ({
          ...group,
          git: git ? gitJson(git) : null,
          rows: rows.map(rowJson),
        })),
      };
    }),

    "sidebar.focus": method(v.object({ toggle: v.boolean() }), async ({ toggle }) => {
      await lookAfresh();
      const tab = room.activeTab;
      const sidebar = tab?.panes.find((pane) => pane.sidebar);
      if (!tab || !sidebar) throw new UserError("failed", "this tab has no sidebar", { fix: "widen the terminal" });
      await (toggle && sidebar.active ? room.session.leaveSidebar(tab) : room.session.focus(sidebar.id));
    }),
  };
}
