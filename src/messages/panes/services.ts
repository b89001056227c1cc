import * as v from "valibot";
import { method } from "../../rpc/method.ts";
import { type Parts, SendRequest, sendRaw } from "./send.ts";
import { agentsByPane, resolvePane } from "./target.ts";

/** None of these is for a confined caller: a pane shows, and runs, what its sandbox keeps from it. */
export function paneServices(parts: Parts) {
  const { room, directory } = parts;
  const methods = {
    "pane.list": method(v.object({}), async (_, { caller }) => {
      await room.look();
      room.requireSession();
      const agents = agentsByPane(parts);
      const handleOf = directory.handles(caller);
      const own = room.paneOf(caller.env)?.id ?? directory.callingAgent(caller)?.pane;
      const tabs = (room.layout?.tabs ?? []).map(({ id, name, mark, panes }) => ({
        view_id: id,
        name: mark && name.endsWith(mark) ? name.slice(0, -mark.length).trimEnd() : name,
        panes: panes.map(({ id, sidebar, command, cwd, pid }) => {
          const agent = agents.get(id);
          return {
            pane_id: directory.paneAddress(id) ?? id,
            kind: agent ? "agent" : sidebar ? "sidebar" : "process",
            self: id === own,
            agent: agent
              ? { id: agent.id, handle: handleOf(agent), kind: agent.kind, status: agent.verdict.status }
              : null,
            ...{ command, cwd, pid },
          };
        }),
      }));
      return { session: room.layout?.sessionName, mux: room.record.server?.mux, tabs };
    }),

    "pane.capture": method(
      v.object({ target: v.string(), ansi: v.boolean(), history: v.pipe(v.number(), v.safeInteger(), v.minValue(0)) }),
      async ({ target, ...options }, { caller }) => {
        await room.look();
        const { id } = resolvePane(parts, target, caller);
        return { pane_id: directory.paneAddress(id), raw_text: await room.session.capture(id, options) };
      },
    ),

    "pane.send": method(SendRequest, (request, call) => sendRaw(parts, request, call)),

    "pane.focus": method(v.object({ target: v.string() }), async ({ target }, { caller }) => {
      await room.look();
      const { id } = resolvePane(parts, target, caller);
      await room.session.focus(id);
      return { pane_id: directory.paneAddress(id), attached: room.layout?.attached === true };
    }),
  };
  return { methods };
}
