import { findCheckout } from "../../git/checkout.ts";
import { MAX_PROMPT_BYTES, promptTooLong } from "../../launch/prompt.ts";
import type { LaunchRequest } from "../../launch/request.ts";
import { parseDuration } from "../../os/duration.ts";
import { exitCodeOf, UserError, usage } from "../../os/errors.ts";
import { isWithin, tilde } from "../../os/paths.ts";
import { inheritedWorkspace, resolveWorkspace } from "../../room/workspace.ts";
import type { ParamsOf } from "../../rpc/method.ts";
import type { Outcome } from "../../runs/outcome.ts";
import type { Started } from "../../runs/run-methods.ts";
import type { StreamEvent } from "../../runs/wait-methods.ts";
import type { RoomMethods } from "../../server/features.ts";
import type { Values } from "../command.ts";
import { type Client, roomIfAny } from "../connect.ts";
import type { Context } from "../context.ts";
import { isPiped, readInput, withPiped } from "../input.ts";
import type { runFlags } from "./run-flags.ts";
import { endJson, eventJson, printOutcome, watch } from "./watch.ts";
import { obtainTree, type Tree, type TreeFlags, wantsTree } from "./worktree.ts";

type Flags = Values<typeof runFlags> & TreeFlags;

interface Running {
  client: Client;
  run: Started;
  tree: Tree | undefined;
}

const USUAL_ATTEMPTS = 3;
const MAX_ATTEMPTS = 100;

/** `rimz agents SPEC PROMPT -p`. */
export async function supervise(launch: LaunchRequest, flags: Flags, context: Context): Promise<void> {
  const { out, env } = context;
  const format = flags.outputFormat ?? (out.isJson ? "json" : "text");
  const blocking = !launch.background;
  if (format === "stream-json" && !blocking)
    throw usage("--bg leaves no stream to print", "follow it with `rimz agents wait NAME --stream --json`");
  if (launch.detach && blocking) throw usage("--detach is for a run that is not waited for", "add --bg");
  const timeoutMs = flags.timeout === undefined ? undefined : parseDuration(flags.timeout, "--timeout");
  const request = { keep: flags.keep, timeoutMs, verify: verifyTerms(flags), blocking };
  const piped = flags.stdin ? await readInput(undefined, MAX_PROMPT_BYTES, promptTooLong()) : "";
  const prompt = withPiped(launch.prompt, piped);
  if (!prompt.trim())
    throw usage("a run needs a prompt", "give one after the agent's name, or pipe it in with --stdin");
  if (!flags.stdin && env.RIMZ_AGENT_ID === undefined && isPiped())
    out.warn("what is piped in was left out", "add --stdin to send it");

  const starting = start({ ...request, launch: { ...launch, prompt } }, flags, context);
  // Once only, so that a second Ctrl+C ends this command whatever the server does.
  for (const signal of blocking ? ["SIGINT", "SIGTERM", "SIGHUP"] : []) process.once(signal, () => cancel(starting));
  const { client, run, tree } = await starting;
  for (const { message, fix } of run.warnings) out.warn(message, fix);
  if (!blocking) {
    out.note(`started ${run.run} in ${tilde(run.cwd, env)}; get its answer with \`rimz agents wait ${run.name}\``);
    if (format === "json")
      out.json((await client.call("agents.show", { ref: run.run, capture: false, ansi: false })).run);
    else out.print(run.name);
    return;
  }
  const stream = { from: { said: 0, statusAt: 0 }, show: (event: StreamEvent) => out.jsonLine(eventJson(event)) };
  const target = { agent: run.agent, isRun: true, ref: run.name, name: run.name };
  const options = { counted: format === "json", stream: format === "stream-json" ? stream : undefined };
  const outcome = (await watch(client, [target], options, context)).get(run.agent) as Outcome;
  if (format === "text") printOutcome(outcome, target.ref, context);
  else if (format === "json") out.json(outcome.run);
  else out.jsonLine(endJson(outcome));
  process.exitCode = exitCodeOf(outcome.status);
  if (!tree?.owned || flags.keep || !context.interactive || outcome.status === "canceled") return;
  // Its pane is about to close anyway, and the tree is in use until then.
  await client.call("agents.stop", { ref: run.run, all: false });
  await (await import("./leftovers.ts")).settleAfterRun(tree, context);
}

function verifyTerms({ verify: command, maxAttempts: given }: Flags) {
  if (command === undefined && given !== undefined) throw usage("--max-attempts counts checks", "add --verify COMMAND");
  if (command === undefined) return undefined;
  if (!command.trim()) throw usage("--verify is empty", "give it a command, such as 'npm test'");
  const maxAttempts = Number(given ?? USUAL_ATTEMPTS);
  if (Number.isInteger(maxAttempts) && maxAttempts >= 1 && maxAttempts <= MAX_ATTEMPTS) return { command, maxAttempts };
  throw usage(`--max-attempts takes a number from 1 to ${MAX_ATTEMPTS}, not '${given}'`, "as in --max-attempts 5");
}

/** Starts the run, in a room that is opened for it if need be. */
async function start(
  request: ParamsOf<RoomMethods["runs.start"]>,
  flags: TreeFlags,
  context: Context,
): Promise<Running> {
  const startIn = async (client: Client): Promise<Running | null> => {
    const wanted = { launch: request.launch, purpose: "run" as const };
    const answer = wantsTree(flags) ? await obtainTree(client, wanted, flags, context) : undefined;
    if (answer === null) return null;
    const tree = answer && ("tree" in answer ? answer.tree : answer.closed);
    const run = await client.call("runs.start", { ...request, launch: { ...request.launch, tree } });
    return run && { client, run, tree };
  };
  const known = roomIfAny(context);
  const running = known && (await startIn(known));
  if (running) return running;
  const { openRoom } = await import("../room/enter.ts");
  const { env, cwd, root } = context;
  const workspace = (root === undefined ? inheritedWorkspace(env) : undefined) ?? resolveWorkspace(root ?? cwd, env);
  const isInside =
    !wantsTree(flags) && (isWithin(cwd, workspace.root) || findCheckout(cwd)?.mainRoot === workspace.root);
  const { preflightRun } = await import("../../launch/preflight.ts");
  preflightRun(request.launch, workspace.root, request.launch.cwd ?? (isInside ? cwd : workspace.root), env);
  const { client } = await openRoom(workspace, { attach: false, noAttach: true, print: false }, context);
  const started = await startIn(client);
  if (started) return started;
  throw new UserError("failed", "the room closed as soon as it had opened", { fix: "try `rimz`, to see why" });
}

async function cancel(starting: Promise<Running>): Promise<void> {
  try {
    const { client, run } = await starting;
    await client.call("runs.cancel", { agent: run.agent });
  } catch {
    process.exit(exitCodeOf("canceled"));
  }
}
