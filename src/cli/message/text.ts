import { MAX_MESSAGE_BYTES, tooLong } from "../../messages/message.ts";
import { UserError } from "../../os/errors.ts";
import { readInput } from "../input.ts";

/** A message's text as an argument spells it. */
export function fromArgument(text: string): string {
  return text.trim().replace(/\\([n\\])/g, (_, letter) => (letter === "n" ? "\n" : "\\"));
}

export function fromStdin(): Promise<string> {
  return readInput(undefined, MAX_MESSAGE_BYTES + 2, tooLong());
}

export async function fromFile(path: string): Promise<string> {
  const text = (await readInput(path, MAX_MESSAGE_BYTES + 5, tooLong())).replace(/\r?\n$/, "");
  if (text.trim()) return text;
  throw new UserError("failed", `${path} is empty`, { fix: "write the message into it first" });
}
