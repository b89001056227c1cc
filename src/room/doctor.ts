import { basename } from "node:path";
import { type Checked, note, ok, problem, problemOf, warning } from "../os/doctor.ts";
import { readText } from "../os/files.ts";
import { type Env, tilde } from "../os/paths.ts";
import { processTable } from "../os/process-table.ts";
import { formatAge, plural } from "../term/format.ts";
import type { ListedRoom } from "./listing.ts";
import { MAX_SOCKET_BYTES, roomPaths, socketPath } from "./paths.ts";
import type { Resolution } from "./workspace.ts";

const LOG_ENTRY = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) (.*)$/gm;
/** What a server logs when it has failed at something, and not in the ordinary course. */
const TROUBLE = /^(restarting|a call failed|could not |.* did not start)/;
const MOST_GROUPS = 10;

export function checkWorkspace({ id, root, rootClass, checkout }: Resolution, state: string, env: Env): Checked {
  const findings = [ok(`${tilde(root, env)} (${rootClass})`), note(`${id}, session ${basename(state)}`)];
  if (checkout) findings.push(note(`worktree ${tilde(checkout.root, env)}, on ${checkout.branch ?? "no branch"}`));
  let spare: number | null = null;
  try {
    spare = MAX_SOCKET_BYTES - Buffer.byteLength(socketPath(state, env));
    findings.push(ok(`the socket's path has ${plural(spare, "byte")} to spare`));
  } catch (error) {
    findings.push(problemOf(error));
  }
  const worktree = { worktree_root: checkout?.root ?? root, worktree_branch: checkout?.branch ?? null };
  const names = { workspace_id: id, project_root: root, root_class: rootClass, session_name: basename(state) };
  return { findings, facts: { ...names, ...worktree, socket_bytes_spare: spare } };
}

/** `isListed` is whether the room's multiplexer server answered with any session at all. */
export function checkSession(room: ListedRoom | undefined, isListed: boolean): Checked {
  const server = room?.record.server;
  const facts = { running: room?.running ?? false, socket: server?.socket ?? null };
  if (room?.running) return { findings: [ok(`session ${room.sessionName} is running, on ${server?.socket}`)], facts };
  if (!server || isListed || !processTable.argv(server.pid)[0]?.includes(server.mux))
    return { findings: [note("this room is not running: `rimz` opens it")], facts };
  const fix = `if its socket was deleted, \`kill -USR1 ${server.pid}\` makes it again; if it is stopped, \`kill -CONT ${server.pid}\``;
  return {
    findings: [problem(`${server.mux} (pid ${server.pid}) runs, but does not answer on ${server.socket}`, fix)],
    facts,
  };
}

/** The failures in the server's log, grouped. Without `withText`, only their kind is told. */
export function checkServerLog(state: string, since: number, withText: boolean, env: Env): Checked {
  const { log } = roomPaths(state);
  const entries = [...`${readText(`${log}.old`) ?? ""}${readText(log) ?? ""}`.matchAll(LOG_ENTRY)]
    .map(([, time = "", text = ""]) => ({ at: Date.parse(time), text, kind: TROUBLE.exec(text)?.[0] }))
    .filter(({ at, kind }) => kind !== undefined && at > since);
  const groups = Map.groupBy(entries, ({ text }) => text.replace(/\d+/g, "").slice(0, 80));
  const incidents = [...groups.values()].slice(-MOST_GROUPS).map((group) => {
    const { at = 0, text = "" } = group.at(-1) ?? {};
    const kind = text.startsWith("restarting") ? "the server failed, and was restarted" : "the server failed at a task";
    return {
      kind,
      count: group.length,
      last_at: new Date(at).toISOString(),
      text: withText ? text.slice(0, 300) : null,
    };
  });
  const findings = incidents.map(({ kind, count, last_at, text }) =>
    warning(
      `${kind}, ${plural(count, "time")}, last ${formatAge(Date.now() - Date.parse(last_at))} ago${text ? ` (${text})` : ""}`,
      `${tilde(log, env)} has more; \`rimz doctor --clear\` dismisses this`,
    ),
  );
  return { findings, facts: { incidents } };
}
