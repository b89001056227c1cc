import type { AskJson } from "../../messages/asks/open.ts";
import { formatAge } from "../../term/format.ts";
import { required } from "../command.ts";

export const askReference = required("An ask's id, or the address of the agent that asks");

export function askerOf({ agent }: AskJson): string {
  return agent.name ? `${agent.name} (via ${agent.handle})` : agent.handle;
}

export function kindOf({ kind }: AskJson): string {
  return kind === "plan_approval" ? "plan" : kind;
}

export function ageOf({ since }: AskJson): string {
  return formatAge(Date.now() - Date.parse(since));
}

/** By the ask's id, so that the answer cannot go to a later ask of the same agent. */
export function answerCommand({ ask_id, agent, kind, questions, pane_only }: AskJson): string {
  if (pane_only) return `rimz agents focus ${agent.handle}`;
  const words = questions.map(({ options, multi_select }) => {
    if (kind !== "question") return `<${options.map(({ label }) => label).join("|")}>`;
    return options.length === 0 ? "--text <TEXT>" : `<1-${options.length}${multi_select ? ",…" : ""}>`;
  });
  return `rimz answer ${ask_id} ${words.join(" ")}`;
}

/** Dropping an escape sequence or an unseen character would hide a part of what is being allowed. */
export function spelledOut(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu,
    (character) => {
      return `\\u{${character.codePointAt(0)?.toString(16)}}`;
    },
  );
}
