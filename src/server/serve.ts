import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sweepTempUnits } from "../launch/temp-unit.ts";
import { buildExecutable, isNewerBuild, thisBuild } from "../os/build.ts";
import { UserError } from "../os/errors.ts";
import { log } from "../os/log.ts";
import type { Env } from "../os/paths.ts";
import { watchPath } from "../os/watch.ts";
import { roomPaths } from "../room/paths.ts";
import { readRecord } from "../room/record.ts";
import { prepareSocket } from "../room/socket.ts";
import { startServer } from "../room/supervisor.ts";
import { dispatch, failureResponse, listen, type Service } from "../rpc/listener.ts";
import { takeLock } from "../store/lock.ts";
import { ConfinedCallers } from "./confined.ts";
import { assemble, type Features } from "./features.ts";

const TICK_MS = 1000;
const TICKS_PER_SWEEP = 60;
const TICKS_PER_DAY = 86_400;

/**
 * Runs a room's server until the room has no session and no call is open.
 * Any error ends the process: its supervisor starts it again, and all that matters is in the store and the spool.
 */
export function serve(state: string, env: Env): void {
  const paths = roomPaths(state);
  const record = readRecord(state);
  const lock = record && takeLock(paths.lock);
  if (!record || !lock) return;
  for (const fault of ["uncaughtException", "unhandledRejection"]) {
    process.on(fault, (error) => {
      log("restarting", error);
      process.exit(1);
    });
  }
  // Keeps the launcher from sweeping this build away while the supervisor may still run it.
  writeFileSync(join(dirname(buildExecutable()), `held.${process.ppid}`), "");

  let features: Features | undefined;
  let refusal: UserError | undefined;
  try {
    features = assemble(state, record, env);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    refusal = error;
  }
  const started = features?.start();
  let openCalls = 0;
  let idleTicks = 0;
  let successor: string | undefined;

  const exit = (): never => {
    listener.stop();
    features?.close();
    lock.close();
    if (successor) startServer(successor, state, env);
    process.exit(0);
  };

  const service: Service = {
    hello: { build: thisBuild, executable: buildExecutable() },
    admit(client) {
      if (isNewerBuild(client.build, thisBuild)) successor = client.executable;
      if (successor) features?.waits.release();
      if (successor && openCalls === 0) setImmediate(exit);
      return successor === undefined;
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
  const answerPosted: Service["answer"] = (request) => (successor ? new Promise(() => {}) : service.answer(request));
  const confined = features && new ConfinedCallers(features.fleet, features.room, env, answerPosted);
  Promise.resolve(started).then(() => confined?.start());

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
    if (idleTicks >= 2 || (successor && openCalls === 0)) exit();
    features?.tick();
    if (++ticks % TICKS_PER_SWEEP === 0) features?.sweep();
    if (features && ticks % TICKS_PER_DAY === TICKS_PER_SWEEP) sweepTempUnits(features);
  };
  Promise.resolve(started).then(() => setInterval(tick, TICK_MS));
}
