export interface Step {
  verb: string;
  argument: string;
}

export const STEP_HELP = [
  "[[say TEXT]]  [[work SECONDS]]  [[ask QUESTION]]  [[run COMMAND]]  [[plan TEXT]]",
  "[[fail TEXT]]  [[limit]]  [[child SECONDS TASK]]  [[title TEXT]]  [[tokens N]]",
];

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
