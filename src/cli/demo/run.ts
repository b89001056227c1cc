import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { multiplexer } from "../../mux/registry.ts";
import { buildExecutable } from "../../os/build.ts";
import { UserError } from "../../os/errors.ts";
import { makeDirectory } from "../../os/files.ts";
import { type Env, rimzHome } from "../../os/paths.ts";
import { findProgram, run } from "../../os/run.ts";
import { shellLine } from "../../os/shell.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { clientOf } from "../connect.ts";
import type { Context } from "../context.ts";
import { type Opened, openRoom } from "../room/enter.ts";
import { printFrame } from "../sidebar/frame.ts";
import { CAST, DEFINITIONS, PROMPTER, TOUR } from "./cast.ts";
import { keepDemo } from "./keeper.ts";

const KEPT_VARIABLES = [
  "PATH",
  "TERM",
  "TERMINFO",
  "COLORTERM",
  "LANG",
  "LC_ALL",
  "LC_CTYPE",
  "NO_COLOR",
  "TZ",
  "USER",
];

export async function runDemo(outer: Context, options: { print: boolean; notice?: string }): Promise<void> {
  const mux = multiplexer(outer.mux);
  await mux.check(outer.env);
  // Not under /tmp, where a sandboxed agent of the user's could write to the files that the demo runs.
  const cache = join(rimzHome(outer.env), "cache");
  makeDirectory(cache);
  const home = realpathSync(mkdtempSync(join(cache, "demo-")));
  // Only sockets are here, because their paths have to be short.
  const runtime = mkdtempSync("/tmp/rimz-demo-");
  const env: Env = {
    ...Object.fromEntries(KEPT_VARIABLES.flatMap((name) => (outer.env[name] ? [[name, outer.env[name]]] : []))),
    ...{ HOME: home, SHELL: "/bin/sh", XDG_RUNTIME_DIR: runtime, RIMZ_BUILDS: dirname(dirname(buildExecutable())) },
    ...mux.privateServer(runtime),
  };
  const keeper = keepDemo(mux.privateServerCommands, [home, runtime], env);
  const context = { ...outer, env, cwd: join(home, "ledger") };
  let room: Opened;
  try {
    room = await stage(context, home, options.notice);
  } catch (error) {
    await keeper.end();
    throw error;
  }

  if (options.print || !outer.interactive) {
    await printFrame(room.client, outer.out);
    outer.out.print(["", shellLine(outer.env.TMUX ? ["env", "-u", "TMUX", ...room.attach] : room.attach)]);
    outer.out.note("The demo is running, with scripted agents. That command enters it.");
    keeper.leave();
    return;
  }
  await Bun.spawn(room.attach, { env, stdio: ["inherit", "inherit", "inherit"] }).exited;
  await keeper.end();
  outer.out.note("The demo is removed. Run `rimz` in a project for a room of your own.");
}

async function stage(context: Context, home: string, notice: string | undefined): Promise<Opened> {
  const { cwd, env } = context;
  mkdirSync(cwd);
  writeFileSync(join(home, "tour"), notice ? `${notice}\n\n${TOUR}` : TOUR);
  writeFileSync(join(home, ".profile"), `cat "$HOME/tour"; PS1='$ '\n`);
  makeDirectory(rimzHome(env));
  writeFileSync(join(rimzHome(env), "agents.toml"), DEFINITIONS);
  if (!findProgram("git", env))
    throw new UserError("failed", "the demo needs Git", { fix: "install git, then try again" });
  const git = (...args: string[]) =>
    run(["git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid", ...args], env, cwd);
  await git("init", "--initial-branch=main");
  await git("commit", "--allow-empty", "--message=Start");

  const room = await openRoom(resolveWorkspace(cwd, env), { attach: false, noAttach: true, print: false }, context);
  for (const { worktree, ...part } of CAST) {
    const directory = worktree && join(home, "ledger-worktrees", worktree);
    if (directory) await git("worktree", "add", directory);
    const { agents } = await room.client.call("agents.launch", {
      ...part,
      cwd: directory,
      args: [],
      background: true,
      interactive: false,
    });
    const members = agents.map(({ id }) => id);
    if (members.length > 1) await startTeam(room, members, context);
  }
  // So that the first frame shows the agents at work.
  const prompted = CAST.filter((part) => part.prompt).length;
  for (const deadline = Date.now() + 5000; Date.now() < deadline; await Bun.sleep(20)) {
    const { agents } = await room.client.call("agents.list", { all: true });
    if (
      agents.filter((agent) => agent.context.used_tokens > 0).length === prompted &&
      agents.some((agent) => agent.ask)
    )
      break;
  }
  return room;
}

/** Opens the board in the leader's name, and leaves the later flips to a shell that ends with the members. */
async function startTeam({ client }: Opened, members: string[], context: Context): Promise<void> {
  const { cwd, env } = context;
  const leader = clientOf(client.state, { ...context, env: { ...env, RIMZ_AGENT_ID: members[0] } });
  await leader.call("teams.record", { section: "Goal", text: "Add backoff to the worker" });
  await leader.call("teams.flip", { stage: "Build", note: "The goal is clear" });
  const argv = ["/bin/sh", "-c", PROMPTER, "rimz-demo", buildExecutable(), ...members];
  Bun.spawn(argv, { cwd, env, stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
}
