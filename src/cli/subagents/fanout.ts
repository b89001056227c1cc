import * as v from "valibot";
import { TIERS } from "../../config/keys.ts";
import { errorMessage, UserError } from "../../os/errors.ts";
import type { ChildRequest } from "../../runs/subagent-methods.ts";
import { defineCommand, json, optional } from "../command.ts";
import { readInput } from "../input.ts";
import { requestFor, startChildren, wait } from "./start.ts";

const MAX_BYTES = 4 << 20;
const SHAPE =
  "give a JSON array of {profile, prompt or prompt_file, description?, cwd?, timeout?, model?, tier?, agent?, effort?}";

const text = v.optional(v.string());
const Entry = v.strictObject({
  profile: v.string(),
  ...{ prompt: text, prompt_file: text, description: text, cwd: text, timeout: text, model: text, effort: text },
  agent: text,
  tier: v.optional(v.picklist(TIERS)),
});

export const command = defineCommand({
  summary: "Launch several subagents from a JSON array, or none if any is refused",
  details:
    "Each entry has `profile`, `prompt` or `prompt_file`, and maybe `description cwd timeout model tier agent effort`.",
  args: { file: optional("The array's file (default: standard input)") },
  flags: { wait, json },
  examples: [`echo '[{"profile":"codex","prompt":"review src/a"}]' | rimz subagents fanout --wait`],
  async run({ file, wait }, context) {
    const tooLong = new UserError("failed", `the list is over ${MAX_BYTES} bytes`, { fix: "use prompt_file" });
    const children: ChildRequest[] = [];
    for (const [index, entry] of parseList(
      await readInput(file === "-" ? undefined : file, MAX_BYTES, tooLong),
    ).entries()) {
      children.push(
        await readEntry(entry).catch((error: unknown) => {
          throw error instanceof UserError
            ? new UserError(error.kind, `entry ${index + 1}: ${error.message}`, error)
            : error;
        }),
      );
    }
    await startChildren(children, wait, context);
  },
});

function parseList(source: string): unknown[] {
  let list: unknown;
  try {
    list = JSON.parse(source);
  } catch (error) {
    throw new UserError("usage", `the list is not JSON (${errorMessage(error)})`, { fix: SHAPE });
  }
  if (Array.isArray(list) && list.length > 0) return list;
  throw new UserError("usage", "there is no list of subagents", { fix: SHAPE });
}

async function readEntry(entry: unknown): Promise<ChildRequest> {
  const parsed = v.safeParse(Entry, entry);
  if (!parsed.success) {
    const [issue] = parsed.issues;
    const problem =
      issue.expected === "never"
        ? "is unknown"
        : issue.input === undefined
          ? "is missing"
          : `must be ${issue.type === "picklist" ? `one of ${TIERS.join(", ")}` : "text"}`;
    const key = v.getDotPath(issue);
    throw new UserError("usage", key ? `${key} ${problem}` : "it is no object", { fix: SHAPE });
  }
  const { profile, prompt_file: promptFile, ...task } = parsed.output;
  return requestFor({ ...task, spec: profile, promptFile });
}
