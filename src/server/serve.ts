import { existsSync, writeFileSync } from "node:fs";
import { launcherPath } from "../os/build.ts";
import { UserError } from "../os/errors.ts";
import { log } from "../os/log.ts";
import type { Env } from "../os/paths.ts";
import { watchPath } from "../os/watch.ts";
import { roomPaths } from "../room/paths.ts";
import { readRecord } from "../room/record.ts";
import { writePaneShells } from "../room/shell-path.ts";
import { prepareSocket } from "../room/socket.ts";
import { startServer } from "../room/supervisor.ts";
import { Tenure } from "../room/tenure.ts";
import { dispatch, failureResponse, listen, type Service } from "../rpc/listener.ts";
import { ConfinedCallers } from "./confined.ts";
import { assemble, type Features, schemas } from "./features.ts";

const TICK_MS = 1000;
const TICKS_PER_SWEEP = 60;
/** How long calls at work may hold up a newer build. One that is cut off is made again, as after a crash. */
const PARTING_MS = 10_000;
const PARTING_CHECK_MS = 5;

/**
 * Runs a room's server until the room has no session and no call is open.
 * Any error ends the process: its supervisor starts it again, and all that matters is in the store and the spool.
 */
export function serve(state: string, env: Env): void {
  const paths = roomPaths(state);
  const record = readRecord(state);
  const tenure = record && Tenure.begin(state, env);
  if (!record || !tenure) return;
  const fail = (error: unknown): never => {
    log("restarting", error);
    try {
      tenure.noteFailure(error);
    } finally {
      process.exit(1);
    }
  };
  for (const fault of ["uncaughtException", "unhandledRejection"]) process.on(fault, fail);

  let features: Features | undefined;
  let refusal: UserError | undefined;
  try {
    const isReversible = tenure.guardStore(schemas);
    features = assemble(state, record, env);
    features.spool.keepsAll = isReversible;
    // After the call that caused it has had its error.
    features.store.undone.on((error) => setImmediate(() => fail(error)));
  } catch (error) {
    if (!(error instanceof UserError) || tenure.hasFallback) fail(error);
    tenure.noteFailure(error);
    tenure.revert();
    refusal = error as UserError;
  }
  const started = features && start(features, tenure, () => confined?.start());
  let openCalls = 0;
  let idleTicks = 0;
  let parting: Timer | undefined;

  const exit = (): never => {
    listener.stop();
    features?.close();
    tenure.end();
    // This build again, which begins the newer one's trial.
    if (tenure.isLeaving) startServer(tenure.hello.executable, state, env);
    process.exit(0);
  };

  const service: Service = {
    hello: tenure.hello,
    admit(client) {
      const isAdmitted = tenure.admit(client);
      if (tenure.isLeaving && !parting) {
        const deadline = performance.now() + PARTING_MS;
        // A call that only waits is left open: its client makes it again, and a mailbox keeps it.
        const isAtWork = (): boolean => openCalls > (features?.waits.count ?? 0) && performance.now() < deadline;
        parting = setInterval(() => isAtWork() || exit(), PARTING_CHECK_MS);
      }
      return isAdmitted;
    },
    async answer(request) {
      if (!features) return failureResponse(refusal);
      openCalls++;
      await started;
      // So that a call sees all that was reported before it.
      await features.spool.drain();
      const response = await dispatch(features.methods, request);
      openCalls--;
      idleTicks = 0;
      return response;
    },
  };

  // While a newer build takes over, a call stays in its mailbox for that one.
  const answerPosted: Service["answer"] = (request) =>
    tenure.isLeaving ? new Promise(() => {}) : service.answer(request);
  const confined = features && new ConfinedCallers(features.fleet, features.room, env, answerPosted);

  const socket = prepareSocket(state, env);
  let listener = listen(socket, service);
  writeFileSync(paths.address, socket, { mode: 0o600 });
  // A client that finds no socket touches this file.
  watchPath(paths.address, () => {
    if (existsSync(socket)) return;
    listener.stop();
    listener = listen(prepareSocket(state, env), service);
  });

  let ticks = 0;
  const tick = (): void => {
    idleTicks = features?.room.isOpen || openCalls > 0 ? 0 : idleTicks + 1;
    if (idleTicks >= 2) exit();
    features?.tick();
    if (++ticks % TICKS_PER_SWEEP === 0) features?.sweep();
  };
  Promise.resolve(started).then(() => setInterval(tick, TICK_MS));
}

async function start(features: Features, tenure: Tenure, openMailboxes: () => void): Promise<void> {
  await features.start();
  openMailboxes();
  const wasOnTrial = tenure.isOnTrial;
  // A build that would fail a second from now has not started.
  if (wasOnTrial) features.tick();
  tenure.confirm();
  if (!wasOnTrial) return;
  features.spool.keepsAll = false;
  writePaneShells(features.room.state, launcherPath());
  await features.spool.removeOrphans();
}
