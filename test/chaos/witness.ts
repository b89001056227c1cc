import { shellLine } from "../../src/os/shell.ts";
import type { Sandbox } from "../rig/sandbox.ts";

/** A prompt that an agent took. */
export interface Prompt {
  agent: string;
  text: string;
}

/**
 * What the agents really received. The hook script reads each report with `cat`, so a `cat` that is first on their PATH
 * hears it from the agent itself, before RimZ stores anything, and keeps it off the disk that gets filled.
 */
export class Witness {
  private readonly file: string;

  constructor(private readonly sandbox: Sandbox) {
    this.file = sandbox.write("../witness", "");
    const cat = shellLine([Bun.which("cat")]);
    const script = `#!/bin/sh
[ $# = 0 ] && [ -n "$RIMZ_AGENT_ID" ] || exec ${cat} "$@"
report=$(${cat})
case $report in *'"turn_started"'*) printf '["%s",%s]\\n' "$RIMZ_AGENT_ID" "$report" >>${shellLine([this.file])} ;; esac
printf %s "$report"
`;
    sandbox.write(`${sandbox.bin}/cat`, script, 0o755);
  }

  prompts(): Prompt[] {
    const lines = this.sandbox.read(this.file).split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line)).map(([agent, { facts }]) => ({ agent, text: facts[0].prompt }));
  }
}
