import { basename, join } from "node:path";
import { ancestors } from "../../git/checkout.ts";
import type { Shape, Shaping, Tools } from "../shaping.ts";
import { withSettings } from "./launch-settings.ts";
import { claudeHome } from "./reporting.ts";

const CHILD_TYPES = ["Explore", "Plan", "general-purpose", "claude", "statusline-setup", "fork"];

export const shaping: Shaping = {
  models: /^((fable|opus|opusplan|sonnet|haiku)(\[1m\])?$|claude-)/,
  efforts: ["low", "medium", "high", "xhigh", "max"],
  tools:
    "Agent AskUserQuestion Bash Edit ExitPlanMode Glob Grep LSP NotebookEdit Read Skill Task TodoWrite WebFetch WebSearch Write".split(
      " ",
    ),
  toolsProblem({ children = [] }) {
    const unknown = children.find((type) => !CHILD_TYPES.includes(type));
    if (unknown === undefined) return undefined;
    return { message: `Claude Code has no subagent type ${unknown}`, fix: `choose from ${CHILD_TYPES.join(", ")}` };
  },
  skills: {
    root: (env) => join(claudeHome(env), "skills"),
    otherRoots: ({ cwd }) => [...ancestors(cwd)].map((directory) => join(directory, ".claude/skills")),
    userOnly: { file: "SKILL.md", key: ["disable-model-invocation"], value: true },
  },
  shaped(place, shape) {
    const { fast, withheldSkills = [] } = shape;
    const withheld = withheldSkills.map((directory) => [basename(directory), "user-invocable-only"]);
    const ours = {
      ...(fast !== undefined && { fastMode: fast }),
      ...(withheld.length > 0 && { skillOverrides: Object.fromEntries(withheld) }),
    };
    const args = Object.keys(ours).length > 0 ? withSettings(place, (given) => ({ ...ours, ...given })) : place.args;
    return [...flags(shape), ...args];
  },
};

function flags({ autoCompact, tools, silent, systemPromptFile }: Shape): string[] {
  const denied = [...deniedChildren(tools), ...(silent ? ["AskUserQuestion"] : [])];
  return [
    ...(systemPromptFile ? ["--system-prompt-file", systemPromptFile] : []),
    ...(autoCompact ? ["--autocompact", String(autoCompact)] : []),
    // Without the `=`, these two lists would swallow the words that follow them.
    ...(tools ? ["--strict-mcp-config", `--tools=${tools.names.join(",")}`] : []),
    ...(denied.length > 0 ? [`--disallowedTools=${denied.join(",")}`] : []),
  ];
}

function deniedChildren(tools: Tools | undefined): string[] {
  return CHILD_TYPES.filter((type) => tools?.children?.includes(type) === false).map((type) => `Agent(${type})`);
}
