import type { KeyName } from "../../config/keys.ts";
import { loadConfig } from "../../config/load.ts";
import { tomlValue } from "../../config/values.ts";
import type { Context } from "../context.ts";

/** A yes or no that sets one key. The values are written as `rimz config set` takes them. */
export interface Question {
  text: string;
  key: KeyName;
  yes: string;
  /** Any other value in force counts as a yes, and a yes then leaves it as it is. */
  no: [string, ...string[]];
  /** Also asked by the `rimz start` that writes the machine's first config, and so stands before a new user's room. */
  atFirstRun?: boolean;
}

export const QUESTIONS: readonly Question[] = [
  { text: "Open each new agent in a tab of its own?", key: "agents.placement", yes: "tab", no: ["auto", "pane"] },
  {
    text: "Compact an agent's context before a message, once it is 70% full?",
    key: "harness.smart_compact",
    yes: "70%",
    no: ["off"],
  },
];

/** Enter keeps what is in force, and only a changed answer is written. False if the user broke off. */
export async function askQuestions(questions: readonly Question[], { env, out }: Context): Promise<boolean> {
  for (const { text, key, yes, no } of questions) {
    const { ask } = await import("../hooks/ask.ts");
    const isOn = !no.includes(String(loadConfig(env).config[key]));
    const answer = await ask(text, isOn);
    if (answer === undefined) return false;
    if (answer === isOn) continue;
    const { setKey } = await import("../../config/set.ts");
    out.print(`set ${key} = ${tomlValue(setKey(key, answer ? yes : no[0], env).value)}`);
  }
  return true;
}
