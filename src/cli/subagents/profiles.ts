import { adapters } from "../../adapters/registry.ts";
import type { Catalogue } from "../../definitions/catalogue.ts";
import { profileRows } from "../../definitions/listing.ts";
import { attempt, DefinitionError } from "../../definitions/problem.ts";
import { findProgram } from "../../os/run.ts";
import { listProfiles, pathFlag } from "../agents/catalogue.ts";
import { defineCommand, json } from "../command.ts";

export const command = defineCommand({
  summary: "List what can be launched as a subagent",
  details: "From an agent whose profile has a `subagents` list, it shows only those.",
  flags: { path: pathFlag, json },
  run({ path }, context) {
    const { env, out } = context;
    let kinds = adapters
      .filter(({ command, installHint }) => installHint && findProgram(command[0], env))
      .map(({ kind }) => kind);
    const rowsOf = (catalogue: Catalogue) => {
      const listed = listedBy(catalogue, env.RIMZ_AGENT_PROFILE);
      const isAllowed = (name: string): boolean => listed?.includes(name) !== false;
      kinds = kinds.filter((kind) => isAllowed(kind) || (kind === env.RIMZ_AGENT_KIND && isAllowed("general")));
      return profileRows(catalogue, "subagents", env).filter(
        ({ source, name }) => source === "profile" && isAllowed(name),
      );
    };
    listProfiles(context, path, rowsOf, "No subagent profiles.");
    if (kinds.length > 0) out.note(`Without a profile: ${kinds.join(", ")}.`);
  },
});

function listedBy(catalogue: Catalogue, profile: string | undefined): string[] | undefined {
  const cell = profile === undefined ? undefined : attempt(() => catalogue.cell(profile));
  return cell instanceof DefinitionError || cell?.type !== "agent" ? undefined : cell.settings.subagents;
}
