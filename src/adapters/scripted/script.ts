import type { Ask, Question } from "../events.ts";

export interface Step {
  verb: string;
  argument: string;
}

export const STEP_HELP = [
  "[[say TEXT]]  [[work SECONDS]]  [[ask QUESTION]]  [[run COMMAND]]  [[plan TEXT]]",
  "[[fail TEXT]]  [[limit]]  [[child SECONDS TASK]]  [[title TEXT]]  [[tokens N]]",
  "[[ask Pick one? | A | B // Pick some? |+ C |+ D]]",
];

/** `//` parts questions, and `|` their options, or `|+` where several may be picked. */
export function parseAsk(argument: string): Ask {
  const questions = argument.split(" // ").map((part): Question => {
    const [question = "", ...labels] = part.split(/ \|\+? /);
    return { question, multiSelect: part.includes(" |+ "), options: labels.map((label) => ({ label })) };
  });
  return { kind: "question", text: questions.map(({ question }) => question).join("\n"), questions };
}

/** A prompt is its own script. One without steps gets a little work and an echo. */
export function parseScript(prompt: string): { task: string; steps: Step[] } {
  const pattern = /\[\[(\w+)(?: (.*?))?\]\]/gs;
  const steps = Array.from(prompt.matchAll(pattern), ([, verb = "", argument = ""]) => ({ verb, argument }));
  const task = prompt.replace(pattern, "").trim() || prompt;
  if (steps.length > 0) return { task, steps };
  return {
    task,
    steps: [
      { verb: "work", argument: "2" },
      { verb: "say", argument: `You said: ${prompt}` },
    ],
  };
}
