import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import type { Adapter } from "../adapters/adapter.ts";
import type { LaunchPlace } from "../adapters/launch.ts";
import { adapterFor } from "../adapters/registry.ts";
import { makeDirectory } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import type { LaunchSettings } from "./settings.ts";
import { linkSkills, unlistedSkills } from "./skills.ts";

/** What settings add to a launch, beside the flags for mode, model and effort that every launch has. */
export interface LaunchParts {
  kind: string;
  /** In place of the user's own arguments, which are among them. */
  args: string[];
  /** Text for the front of the briefing: an agent takes only one addition to its prompt. May be empty. */
  instructions: string;
  /** What `args` name. */
  files: { path: string; text: string }[];
  variables: Record<string, string>;
}

/** Changes nothing, so a launch can be explained. Files go in `directory`, which must outlive the agent. */
export function launchParts(settings: LaunchSettings, place: LaunchPlace, directory: string): LaunchParts {
  const { kind, profile, team, isolation, fast, autoCompact, tools, silent, skills, prompts } = settings;
  const adapter = adapterFor(kind) as Adapter;
  const text = [prompts.base ?? [], prompts.own, prompts.team]
    .flat()
    .flatMap((prompt) => prompt.text || [])
    .join("\n\n");
  // Named by content, so that launches share a file and none is changed under a running agent.
  const file = prompts.base && { path: join(directory, `${Bun.SHA256.hash(text, "hex").slice(0, 24)}.md`), text };
  const withArgs = { ...place, args: [...settings.args, ...place.args] };
  const withheldSkills = skills && unlistedSkills(adapter, skills, place);
  const shape = { fast, autoCompact, tools, silent, systemPromptFile: file?.path, withheldSkills };
  return {
    kind,
    args: adapter.shaping.shaped(withArgs, shape),
    instructions: file ? "" : text,
    files: file ? [file] : [],
    variables: {
      RIMZ_ISOLATION: isolation,
      ...(profile && { RIMZ_AGENT_PROFILE: profile }),
      ...(team && { RIMZ_TEAM: team }),
    },
  };
}

/** Writes the files and links the skill library. It gives warnings for the user. */
export function putInPlace({ kind, files }: LaunchParts, env: Env): string[] {
  for (const { path, text } of files.filter(({ path }) => !existsSync(path))) {
    makeDirectory(dirname(path));
    writeFileSync(path, text, { mode: 0o600, fsync: false });
  }
  return linkSkills(adapterFor(kind) as Adapter, env);
}
