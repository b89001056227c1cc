import { parseDuration } from "../../os/duration.ts";
import { exitCodeOf, UserError } from "../../os/errors.ts";
import type { Outcome } from "../../runs/outcome.ts";
import type { StreamEvent } from "../../runs/wait-methods.ts";
import { json, toggle, type Values, valued } from "../command.ts";
import type { Client } from "../connect.ts";
import type { Context } from "../context.ts";
import { endJson, eventJson, inWords, printOutcome, type Watched, watch } from "./watch.ts";

export const waitFlags = {
  any: toggle("Return when the first one ends", { excludes: ["stream"] }),
  timeout: valued("DURATION", "Give up after this long, with exit code 124. The agents go on"),
  stream: toggle("Print each of one agent's messages as it comes"),
  fromStart: toggle("With --stream: begin with what it has said already"),
  json,
};

/** Waits for agents or runs, prints their answers, and sets the exit code. With `own`, only the caller's subagents. */
export async function join(
  client: Client,
  refs: string[],
  { any, timeout, stream, fromStart, own }: Partial<Values<typeof waitFlags>> & { own: boolean },
  context: Context,
): Promise<void> {
  const { out } = context;
  if (fromStart && !stream) throw new UserError("usage", "--from-start is about a stream", { fix: "add --stream" });
  if (stream && refs.length > 1) throw new UserError("usage", "--stream follows one agent", { fix: "name only one" });
  const deadline = timeout === undefined ? undefined : Date.now() + parseDuration(timeout, "--timeout");
  const targets = await client.call("agents.targets", { refs, own });
  const [first] = targets;

  let streamed = false;
  const showEvent = (event: StreamEvent): void => {
    if (out.isJson) out.jsonLine(eventJson(event));
    else if (event.type === "message") out.print(streamed ? `\n${event.text}` : event.text);
    streamed ||= event.type === "message";
  };
  const show = (outcome: Outcome, { ref }: Watched): void => {
    if (out.isJson && stream) out.jsonLine(endJson(outcome));
    if (out.isJson) return;
    if (any || refs.length > 1) out.print(`--- ${ref} (${inWords(outcome.status)}) ---`);
    printOutcome(streamed ? { ...outcome, answer: null } : outcome, ref, context);
  };
  const following = stream && first ? { from: fromStart ? first.start : first.now, show: showEvent } : undefined;
  const counted = out.isJson && !stream;
  const outcomes = await watch(client, targets, { deadline, any, counted, stream: following, show }, context);

  const listed = any && outcomes.size > 0 ? targets.filter(({ agent }) => outcomes.has(agent)) : targets;
  const results = listed.map((target) => ({ ...target, outcome: outcomes.get(target.agent) }));
  const late = results.filter(({ outcome }) => !outcome);
  if (counted) out.json(Object.fromEntries(results.map(({ ref, name, outcome }) => [ref, resultJson(name, outcome)])));
  if (late.length > 0) out.note(`timed out waiting for ${late.map(({ ref }) => ref).join(", ")}, still going`);
  if (outcomes.size > 0) await client.call("agents.heard", { agents: [...outcomes.keys()] });
  const unfinished = results.map(({ outcome }) => outcome?.status).find((status) => status !== "completed");
  process.exitCode = exitCodeOf(late.length > 0 ? "timed_out" : (unfinished ?? "completed"));
}

function resultJson(name: string, outcome: Outcome | undefined) {
  const status = outcome?.status ?? "timed_out";
  return {
    name,
    status,
    exit: exitCodeOf(status),
    cost: outcome?.cost ?? undefined,
    transcript_path: outcome?.transcript ?? undefined,
    last_message: outcome?.answer ?? undefined,
    error: outcome ? (outcome.error ?? undefined) : "the wait timed out, and the agent goes on",
  };
}
