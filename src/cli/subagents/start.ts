import { MAX_PROMPT_BYTES, promptTooLong } from "../../launch/prompt.ts";
import { parseDuration } from "../../os/duration.ts";
import { UserError } from "../../os/errors.ts";
import { existingDirectory } from "../../room/workspace.ts";
import type { ChildRequest } from "../../runs/subagent-methods.ts";
import { maybeValued } from "../command.ts";
import { connect } from "../connect.ts";
import type { Context } from "../context.ts";
import { readInput } from "../input.ts";

export const wait = maybeValued("DURATION", "attached", "Wait, and print the answers in place of a report");

export interface Task extends Omit<ChildRequest, "timeoutMs"> {
  promptFile?: string | undefined;
  timeout?: string | undefined;
}

/** Files are read here, with the caller's own rights. */
export async function requestFor({ promptFile, timeout, cwd, ...task }: Task): Promise<ChildRequest> {
  if ((task.prompt === undefined) === (promptFile === undefined)) {
    throw new UserError("usage", `a subagent takes ${promptFile ? "only one" : "a"} prompt`, {
      fix: "give it either as text or as a file",
    });
  }
  return {
    ...task,
    prompt: task.prompt ?? (await readInput(promptFile, MAX_PROMPT_BYTES, promptTooLong())),
    cwd: cwd === undefined ? undefined : existingDirectory(cwd),
    timeoutMs: timeout === undefined ? undefined : parseDuration(timeout, "--timeout"),
  };
}

export async function startChildren(children: ChildRequest[], wait: string | true | undefined, context: Context) {
  const { out } = context;
  const timeout = typeof wait === "string" ? wait : undefined;
  if (timeout !== undefined) parseDuration(timeout, "--wait");
  const client = connect(context);
  const started = await client.call("subagents.launch", { children });
  for (const message of new Set(started.flatMap(({ warnings }) => warnings.map(({ message }) => message))))
    out.warn(message);
  const names = started.map(({ name }) => name);
  if (wait) {
    out.note(`started ${names.join(", ")}`);
    await (await import("../agents/join.ts")).join(client, names, { timeout, own: true }, context);
  } else if (out.isJson) {
    out.json(Object.fromEntries(started.map(({ name, run }) => [name, { run_id: run }])));
  } else {
    out.print(names);
  }
}
