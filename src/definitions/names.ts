import { adapterFor } from "../adapters/registry.ts";
import type { Complaint } from "../config/complaints.ts";
import { clip } from "../config/values.ts";

/** The stage that ends every team's work. */
export const DONE = "Done";

const ADDRESSES = ["all", "me"];
const SENDERS = ["user", "rimz"];

/** `rimz agents WORD` and its like would never reach a definition of such a name. */
export const COMMAND_WORDS = new Set(
  "compact explain fanout flip focus help inspect install launch list ls profiles ps record restart resume show stop term validate wait".split(
    " ",
  ),
);

function isAddress(word: string): boolean {
  return ADDRESSES.includes(word) || adapterFor(word.replace(/-\d+$/, "")) !== undefined;
}

export function nameProblem(name: string): Complaint | undefined {
  if (!/^\w[\w-]{0,63}$/.test(name)) {
    return { message: `'${clip(name)}' cannot be a name`, fix: "use up to 64 letters, digits, `-` and `_`" };
  }
  const word = name.toLowerCase();
  if (!isAddress(word) && !COMMAND_WORDS.has(word)) return undefined;
  return { message: `the name ${name} already means something to rimz`, fix: "choose another name" };
}

export function handleProblem(handle: string, what: "role" | "name"): Complaint | undefined {
  if (!/^[A-Za-z][\w-]{0,39}$/.test(handle)) {
    const fix = "use up to 40 letters, digits, `-` and `_`, starting with a letter";
    return { message: `'${clip(handle)}' cannot be a ${what}`, fix };
  }
  if (!isCommonHandle(handle.toLowerCase())) return undefined;
  return { message: `@${handle} already means something else`, fix: `choose another ${what}` };
}

/** Whether `@word` reaches someone in every team. */
export function isCommonHandle(word: string): boolean {
  return isAddress(word) || SENDERS.includes(word);
}
