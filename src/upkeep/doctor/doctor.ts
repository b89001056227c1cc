import type { Database } from "bun:sqlite";
import { checkHooks } from "../../adapters/doctor.ts";
import { checkAgents } from "../../cards/doctor.ts";
import { checkConfig } from "../../config/doctor.ts";
import { loadConfig } from "../../config/load.ts";
import { checkDefinitions } from "../../definitions/doctor.ts";
import { checkLastDeath } from "../../launch/rebirth/death.ts";
import { checkMessages } from "../../messages/doctor.ts";
import { checkMultiplexer } from "../../mux/doctor.ts";
import { multiplexer } from "../../mux/registry.ts";
import { type Checked, checkHome, type Finding, ok, problemOf } from "../../os/doctor.ts";
import { type Env, rimzHome } from "../../os/paths.ts";
import { pidExists } from "../../os/process.ts";
import { checkServerLog, checkSession, checkWorkspace } from "../../room/doctor.ts";
import { listRooms } from "../../room/listing.ts";
import { roomPaths } from "../../room/paths.ts";
import { findStateDirectory } from "../../room/record.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { checkBacklog, checkUnread } from "../../spool/doctor.ts";
import { dismissDamageNotice } from "../../store/damage.ts";
import { checkStore } from "../../store/doctor.ts";
import { readStore } from "../../store/reader.ts";
import type { Schema } from "../../store/store.ts";
import { checkTerminal } from "../../term/doctor.ts";
import { checkFolderTrust, checkTrust } from "../../trust/doctor.ts";
import { folderOf } from "../../trust/folders.ts";
import { checkWorktrees } from "../../worktrees/doctor.ts";
import { Repository } from "../../worktrees/repository.ts";
import { DAY_MS, roomStamps } from "../stamps.ts";
import { checkServer, checkStorage } from "./machine.ts";

export interface Section {
  title: string;
  findings: Finding[];
  facts: object;
}

export interface Request {
  directory: string;
  mux: string | undefined;
  audit: boolean;
  withLogText: boolean;
  schemas: readonly Schema[];
  env: Env;
}

/** One that does not apply here gives nothing. */
type Check = () => Checked | undefined | Promise<Checked | undefined>;

/** Failures older than this are history. */
const RECENT_MS = 7 * DAY_MS;

export function dismissHistory(state: string): void {
  roomStamps(state).cleared.set();
  dismissDamageNotice(roomPaths(state).database);
}

/** Gathers every feature's checks. It starts no server and writes nothing, and a check that throws is a finding. */
export async function examine(request: Request): Promise<Section[]> {
  const { mux, env } = request;
  const { config } = loadConfig(env);
  let local: Awaited<ReturnType<typeof localChecks>> | undefined;
  let failure: unknown;
  try {
    local = await localChecks(request);
  } catch (error) {
    failure = error;
  }
  const sections: Record<string, (Check | undefined)[]> = {
    WORKSPACE: [local?.workspace ?? (() => ({ findings: [problemOf(failure)] }))],
    MULTIPLEXER: [() => checkMultiplexer(mux ?? config["mux.default"], env), local?.session],
    TERMINAL: [() => checkTerminal(env)],
    HOME: [() => checkHome(env)],
    "MACHINE CONFIG": [() => checkConfig(env)],
    DEFINITIONS: [local?.definitions],
    HOOKS: [() => checkHooks(env), local?.unread],
    "FOLDER TRUST": [local?.folderTrust],
    STORAGE: [() => checkStorage(local?.state, env)],
    PROTOCOLS: [local?.server, local?.store],
    TRUST: [local?.trust],
    WORKTREES: [local?.worktrees],
    AGENTS: [local?.agents],
    MESSAGES: [local?.messages],
    DIAGNOSTICS: [local?.diagnostics],
    "LAST INCIDENT": [local?.lastDeath],
  };
  const gathered = await Promise.all(Object.entries(sections).map(([title, checks]) => gather(title, checks)));
  return gathered.filter(({ findings }) => findings.length > 0);
}

async function gather(title: string, checks: (Check | undefined)[]): Promise<Section> {
  const results = await Promise.all(
    checks.map((check) => Promise.try(() => check?.()).catch((error): Checked => ({ findings: [problemOf(error)] }))),
  );
  const facts = Object.assign({}, ...results.map((result) => result?.facts));
  return { title, findings: results.flatMap((result) => result?.findings ?? []), facts };
}

/** Those that need the directory's workspace. */
async function localChecks({ directory, audit, withLogText, schemas, env }: Request) {
  const { config } = loadConfig(env);
  const workspace = resolveWorkspace(directory, env);
  const { root } = workspace;
  const { state, record } = findStateDirectory(rimzHome(env), workspace);
  const { database, spool } = roomPaths(state);
  const since = Math.max(roomStamps(state).cleared.read() ?? 0, Date.now() - RECENT_MS);
  const server = record?.server && pidExists(record.server.pid) ? record.server : undefined;
  // Together, since a frozen multiplexer makes each wait. One that was uninstalled is told of in its own section.
  const [[room], sessions] = await Promise.all([
    listRooms(record ? [{ state, record }] : [], env),
    server ? multiplexer(server.mux).listSessions(env, server) : [],
  ]).catch(() => [[], []] as const);
  const store = Promise.try(() => checkStore(database, schemas));
  const isCurrent = await store.then(
    (checked) => checked.isCurrent,
    () => false,
  );
  const fromStore =
    (check: (db: Database) => Checked): Check =>
    () =>
      isCurrent ? readStore(database, check) : undefined;

  return {
    state: record && state,
    workspace: () => checkWorkspace(workspace, state, env),
    session: () => checkSession(room, sessions.length > 0),
    definitions: () => checkDefinitions(root, env),
    unread: fromStore((db) => checkUnread(db, spool, since)),
    folderTrust: () => checkFolderTrust(folderOf(root, directory), env),
    server: () => record && checkServer(state, room?.running === true, env),
    store: () => store,
    trust: () => checkTrust(root, env),
    worktrees: () => workspace.checkout && checkWorktrees(new Repository(root, env, config)),
    agents: fromStore((db) => checkAgents(db, root, config, audit)),
    messages: fromStore((db) => checkMessages(db, since)),
    lastDeath: room && fromStore((db) => checkLastDeath(db, room, since, env)),
    diagnostics(): Checked | undefined {
      if (!record) return undefined;
      const [log, backlog] = [
        checkServerLog(state, since, withLogText, env),
        room?.running ? checkBacklog(spool) : undefined,
      ];
      const findings = [...log.findings, ...(backlog?.findings ?? [])];
      return {
        findings: findings.length > 0 ? findings : [ok("no incidents")],
        facts: { ...log.facts, ...backlog?.facts },
      };
    },
  };
}
