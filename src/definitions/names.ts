import { adapterFor } from "../adapters/registry.ts";
import type { Complaint } from "../config/complaints.ts";
import { clip } from "../config/values.ts";

const ADDRESSES = ["all", "me"];
const SENDERS = ["user", "rimz"];

/** `rimz agents WORD` and its like would never reach a definition of such a name. */
const COMMAND_WORDS = new Set(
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

export function roleProblem(role: string): Complaint | undefined {
  if (!/^[A-Za-z][\w-]{0,39}$/.test(role)) {
    const fix = "use up to 40 letters, digits, `-` and `_`, starting with a letter";
    return { message: `'${clip(role)}' cannot be a role`, fix };
  }
  const word = role.toLowerCase();
  if (!isAddress(word) && !SENDERS.includes(word)) return undefined;
  return { message: `@${role} already means something else`, fix: "give the role another name, with `role`" };
}

/** Whether `@word` reaches someone in every team. */
export function isCommonHandle(word: string): boolean {
  return isAddress(word) || SENDERS.includes(word);
}
