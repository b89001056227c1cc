import type { Doubt } from "../../launch/pull-settings.ts";
import type { LaunchRequest } from "../../launch/request.ts";
import type { TreeAnswer, TreeRequest } from "../../launch/tree.ts";
import { UserError } from "../../os/errors.ts";
import { tilde } from "../../os/paths.ts";
import type { Client } from "../connect.ts";
import type { Context } from "../context.ts";

export type Tree = NonNullable<LaunchRequest["tree"]>;

/** `-w` and `--from-pr`. True stands for a worktree with any name. */
export interface TreeFlags {
  worktree: string | true | undefined;
  fromPr: string | undefined;
  fresh: boolean;
}

export function canceled(): UserError {
  return new UserError("failed", "canceled; nothing launched", { fix: "run it again to choose otherwise" });
}

export function wantsTree({ worktree, fromPr }: TreeFlags): boolean {
  return (worktree ?? fromPr) !== undefined;
}

/** Gets a launch its worktree, and asks the user what the room needs to know for that. Null if the room is closed. */
export async function obtainTree(
  client: Client,
  { launch, purpose }: Pick<TreeRequest, "launch" | "purpose">,
  { worktree, fromPr, fresh }: TreeFlags,
  { out, env, interactive, root, cwd }: Context,
): Promise<Exclude<TreeAnswer, { question: unknown }> | null> {
  const name = worktree === true ? undefined : worktree;
  const agreed: TreeRequest["agreed"] = [];
  for (;;) {
    const answer = await client.call("agents.tree", {
      launch,
      purpose,
      directory: root ?? cwd,
      name,
      fromPr,
      fresh,
      agreed,
    });
    if (answer && "tree" in answer) {
      for (const warning of answer.warnings) out.warn(warning);
      if (answer.created) out.note(`created the worktree ${tilde(answer.tree.path, env)}`);
      if (answer.push) out.note(`  push: ${answer.push}`);
    }
    if (!answer || "closed" in answer) return answer;
    if ("tree" in answer) {
      if (answer.doubt) await agree(answer.doubt, interactive);
      return answer;
    }
    await agree(answer.question, interactive);
    agreed.push(answer.question.id);
  }
}

async function agree({ text, refusal }: Doubt, interactive: boolean): Promise<void> {
  if (!interactive) throw new UserError("failed", refusal.message, refusal);
  if (!(await (await import("../hooks/ask.ts")).consents(text))) throw canceled();
}
