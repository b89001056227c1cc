import { join } from "node:path";
import { type Table, tomlValue } from "../../config/values.ts";
import { ancestors } from "../../git/checkout.ts";
import { userHome } from "../../os/paths.ts";
import type { LaunchPlace } from "../launch.ts";
import type { Shaping, Tools } from "../shaping.ts";
import { LaunchConfig } from "./launch-config.ts";
import { codexHome } from "./reporting.ts";

/** Codex takes no list of tools, only switches. Each of these is on with its tool and off without it. */
const SWITCHES = {
  Agent: ["agents.enabled"],
  Bash: ["features.shell_tool", "features.shell_snapshot"],
  AskUserQuestion: ["features.default_mode_request_user_input", "tools.experimental_request_user_input.enabled"],
  Skill: ["skills.include_instructions"],
};

/** What no list of tools can name, and so any list leaves out. */
const UNNAMED_FEATURES = [
  "goals",
  "memories",
  "tool_suggest",
  "image_generation",
  "computer_use",
  "browser_use",
  "browser_use_external",
  "in_app_browser",
  "skill_mcp_dependency_install",
  "tool_call_mcp_elicitation",
];

export const shaping: Shaping = {
  models: /^gpt-/,
  skills: {
    root: (env) => join(userHome(env), ".agents/skills"),
    otherRoots: ({ cwd, env }) => [
      join(codexHome(env), "skills"),
      join(codexHome(env), "skills/.system"),
      ...ancestors(cwd).map((directory) => join(directory, ".agents/skills")),
    ],
    userOnly: { file: "agents/openai.yaml", key: ["policy", "allow_implicit_invocation"], value: false },
  },
  shaped(place, { fast, autoCompact, tools, silent, systemPromptFile, withheldSkills = [] }) {
    const settings: Table = {
      ...(systemPromptFile && { model_instructions_file: systemPromptFile }),
      ...(autoCompact && { model_auto_compact_token_limit: autoCompact }),
      ...(fast !== undefined && { service_tier: fast ? "fast" : "default" }),
      ...(tools && toolSettings(tools)),
      ...(silent && switched(SWITCHES.AskUserQuestion, false)),
      ...(withheldSkills.length > 0 && { "skills.config": skillRules(place, withheldSkills) }),
    };
    return [...Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${tomlValue(value)}`]), ...place.args];
  },
};

function switched(keys: readonly string[], on: boolean): Table {
  return Object.fromEntries(keys.map((key) => [key, on]));
}

function toolSettings({ names }: Tools): Table {
  return Object.assign(
    { web_search: names.includes("WebSearch") || names.includes("WebFetch") ? "cached" : "disabled" },
    ...Object.entries(SWITCHES).map(([tool, keys]) => switched(keys, names.includes(tool))),
    // Never turned on, because they would outrank the switch by which a subagent loses this tool.
    !names.includes("Agent") && switched(["features.multi_agent", "features.multi_agent_v2"], false),
    ...UNNAMED_FEATURES.map((feature) => ({ [`features.${feature}`]: false })),
    // Asking outside Plan mode counts as unfinished, and Codex would say so at every start.
    names.includes("AskUserQuestion") && { suppress_unstable_features_warning: true },
  );
}

/** The flag replaces the user's list, so theirs goes into ours. */
function skillRules(place: LaunchPlace, withheld: readonly string[]): unknown[] {
  const theirs = new LaunchConfig(place).find("skills", "config")?.value ?? [];
  return [theirs, withheld.map((directory) => ({ path: join(directory, "SKILL.md"), enabled: false }))].flat();
}
