import { describeProblem, loadConfig } from "../../config/load.ts";
import { multiplexer } from "../../mux/registry.ts";
import { UserError } from "../../os/errors.ts";
import { rimzHome } from "../../os/paths.ts";
import { findProgram, replaceProcess } from "../../os/run.ts";
import { shellLine } from "../../os/shell.ts";
import { roomPaths } from "../../room/paths.ts";
import { ensureStateDirectory } from "../../room/record.ts";
import type { Workspace } from "../../room/workspace.ts";
import { damageNotice } from "../../store/damage.ts";
import { toggle, valued } from "../command.ts";
import { type Client, clientOf } from "../connect.ts";
import type { Context } from "../context.ts";

export const launchOptions = {
  attach: toggle("Enter the room even where the default is to print the command", { excludes: ["noAttach", "print"] }),
  noAttach: toggle("Open the room, and print the command that enters it", { excludes: ["print"] }),
  print: toggle("Same as --no-attach"),
  noResume: toggle("Open the room without the agents that a crash or a reboot took from it"),
  refreshMs: valued("MS", "Milliseconds between two frames of the spinner, from 16 to 1000"),
};

export interface LaunchOptions {
  attach: boolean;
  noAttach: boolean;
  print: boolean;
  noResume?: boolean;
  refreshMs?: string | undefined;
}

export interface Opened {
  client: Client;
  born: boolean;
  name: string;
  attach: string[];
}

/** Finds a workspace's room or makes it, without entering it. */
export async function openRoom(workspace: Workspace, options: LaunchOptions, context: Context): Promise<Opened> {
  const { env, out, mux, interactive } = context;
  const refreshMs =
    options.refreshMs === undefined ? undefined : Math.min(1000, Math.max(16, Number(options.refreshMs)));
  if (Number.isNaN(refreshMs))
    throw new UserError("usage", `'${options.refreshMs}' is not a number`, { fix: "as in --refresh-ms 200" });
  const { config, problems } = loadConfig(env);
  for (const problem of problems) out.warn(describeProblem(problem), problem.fix);
  // Before any state is written, so that a machine without the multiplexer is left as it was.
  await chosenMultiplexer(context, config["mux.default"]).check(env);

  const client = clientOf(ensureStateDirectory(rimzHome(env), workspace), context);
  const size =
    interactive && process.stdout.columns
      ? { width: process.stdout.columns, height: Math.max(2, process.stdout.rows - 1) }
      : undefined;
  const display = { color: wantsRoomColor(context), refreshMs };
  const opened = await client.call("room.open", {
    mux: mux ?? chosenMultiplexer(context, config["mux.default"]).name,
    size,
    display,
  });
  const damage = damageNotice(roomPaths(client.state).database);
  if (damage) out.warn(damage.text, damage.fix);
  return { client, ...opened };
}

/** Sees to the agents that went down with an earlier session. Only with `asks` is the user asked about them. */
export async function recoverAgents(
  { client, born }: Opened,
  { noResume = false }: LaunchOptions,
  context: Context,
  { asks = false } = {},
): Promise<void> {
  const offer = await client.call("rebirth.offer", {});
  if (offer.parked.length === 0) return;
  const { config } = loadConfig(context.env);
  const terms = { revives: born && config["resume.on_rebirth"], asks, declines: noResume, timeZone: config.timezone };
  await (await import("./recover.ts")).recover(client, offer, terms, context);
}

/** Opens a room and recovers its agents, asking nothing. */
export async function reopenRoom(workspace: Workspace, options: LaunchOptions, context: Context): Promise<Opened> {
  const opened = await openRoom(workspace, options, context);
  await recoverAgents(opened, options, context);
  return opened;
}

/** For what is drawn on a terminal wherever the command's own output goes. */
export function wantsRoomColor({ color, env }: Context): boolean {
  return color === "always" || (color !== "never" && !env.NO_COLOR);
}

/** A flag's choice, else the multiplexer that the user is in, else their default. */
export function chosenMultiplexer({ mux, env }: Context, preferred: string | undefined) {
  return multiplexer(mux ?? (multiplexer(undefined).locate(env) ? undefined : preferred));
}

export function isInsideMultiplexer({ mux, env }: Context): boolean {
  return multiplexer(mux).locate(env) !== undefined;
}

/** Becomes the multiplexer's client, or prints the command that does. */
export function enterOrPrint(attach: string[], options: LaunchOptions, context: Context): void {
  const { env, out, interactive } = context;
  const asked = options.noAttach || options.print;
  const inside = isInsideMultiplexer(context);
  if (options.attach || (!asked && interactive && !inside)) {
    const [program = "", ...args] = attach;
    replaceProcess([findProgram(program, env) ?? program, ...args], env);
  }
  out.print(shellLine(attach));
  if (asked) return;
  out.note(
    inside
      ? "The room is open, but you are inside another session. Run that command, or pass --attach, to switch to it."
      : "The room is open but was not entered, because this is no terminal. Pass --attach to enter it anyway.",
  );
}
