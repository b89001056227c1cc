import type { LaunchRequest } from "../../launch/request.ts";
import { UserError } from "../../os/errors.ts";
import { shellLine } from "../../os/shell.ts";
import { existingDirectory } from "../../room/workspace.ts";
import { defineCommand, json, optional, toggle, valued } from "../command.ts";
import { engineFlags, overridesFrom, placeFlags, promptFlags, splitTarget } from "./launch-flags.ts";
import { runFlags } from "./run-flags.ts";

export const command = defineCommand({
  summary: "Launch one agent, a team, or a layout of agents and programs",
  details:
    "SPEC is a team, or cells: `,` starts a column and `+` or `/` adds a row. A cell is a profile, TEAM.ROLE, or an " +
    "agent (claude, codex) with a mode if you like (-plan, -ask, -auto, -yolo); each can take a role (claude:planner). " +
    "It can also be one of agents.commands, `term` for a shell, or any program on PATH.\n\n" +
    "One agent takes over the calling pane until it exits. Several cells, a worktree, a channel, or a call from " +
    "outside the room get a new tab.\n\n" +
    "With -p, one agent does one task in a pane of its own, and the command prints its answer. The exit code is 0 if it " +
    "completed, 1 if it failed, 123 if --verify never passed, 124 on a timeout and 130 if it was canceled.",
  args: {
    spec: optional("What to launch"),
    prompt: optional("The first prompt, for the first role or else the first agent"),
  },
  flags: {
    ...engineFlags,
    ...promptFlags,
    name: valued("NAME", "The agent's handle", { short: "n" }),
    ...placeFlags,
    cwd: valued("DIR", "Run in this directory"),
    bg: toggle("Leave the focus where it is. With -p: print the run's name, and return"),
    newTab: toggle("Open a new tab", { excludes: ["newPane"] }),
    newPane: toggle("Split the calling pane"),
    print: toggle("Run one supervised task, and print its answer", { short: "p" }),
    ...runFlags,
    json,
  },
  passthrough: "passed to each agent's own command line",
  examples: [
    "rimz agents claude",
    'rimz agents codex-auto "fix the failing test" --bg',
    "rimz agents 'claude:planner,codex:coder+term' --channel billing",
    "rimz agents planner,coder+reviewer -w rate-limits",
    "rimz agents claude --continue",
    "rimz agents claude -- --add-dir ../docs",
    'rimz agents codex "make the tests pass" -p --timeout 30m --verify "npm test"',
  ],
  async run({ spec: target, prompt, bg, newTab, newPane, cwd, print, json: asJson, ...flags }, context) {
    const { outputFormat, stdin, timeout, keep, verify, maxAttempts, name, description, channel, detach } = flags;
    const terms = { outputFormat, stdin, timeout, keep, verify, maxAttempts };
    await refuseSlips(target, prompt);
    const { spec, worktree } = splitTarget(target ?? "", flags);
    const request: LaunchRequest = {
      ...overridesFrom(flags),
      ...{ spec, prompt, name, description, channel, detach, args: context.passthrough },
      cwd: cwd === undefined ? undefined : existingDirectory(cwd),
      placement: newTab ? "tab" : newPane ? "pane" : undefined,
      background: bg,
      interactive: context.interactive && !asJson,
    };
    if (print) return (await import("./run.ts")).supervise(request, { ...flags, worktree }, context);
    const stray = Object.entries(terms).find(([, value]) => value !== undefined && value !== false)?.[0];
    if (stray) {
      const flag = stray.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
      throw new UserError("usage", `--${flag} is for a supervised run`, { fix: "add -p" });
    }
    await (await import("./start.ts")).startSessions(request, { ...flags, worktree }, context);
  },
});

/** Command lines that parse, but surely mean another command. */
async function refuseSlips(spec: string | undefined, prompt: string | undefined): Promise<void> {
  const slip = (message: string, command: string): UserError =>
    new UserError("usage", message, { fix: `did you mean \`rimz agents ${command}\`?` });
  if (spec === undefined) {
    throw new UserError("usage", "say what to launch", {
      fix: "`rimz agents claude` launches one; `rimz agents list` lists those that run",
    });
  }
  if (spec.startsWith("#")) throw slip(`${spec} is a lane`, `list '${spec}'`);
  if (spec.startsWith("@")) throw slip(`${spec} is an agent's address`, `show ${spec}`);
  if (!prompt || /\s/.test(prompt)) return;
  if (/\w\s+\w/.test(spec)) throw slip("the agent comes before its prompt", shellLine([prompt, spec]));
  const { adapterFor } = await import("../../adapters/registry.ts");
  if (adapterFor(prompt.replace(/-\w+$/, ""))) throw slip(`'${prompt}' would be ${spec}'s prompt`, `${spec},${prompt}`);
}
