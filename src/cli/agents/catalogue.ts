import { loadConfig } from "../../config/load.ts";
import { type ConfigProblem, describeProblem } from "../../config/problem.ts";
import { Catalogue } from "../../definitions/catalogue.ts";
import type { ProfileRow } from "../../definitions/listing.ts";
import { tilde } from "../../os/paths.ts";
import { inheritedWorkspace, resolveWorkspace } from "../../room/workspace.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { toggle } from "../command.ts";
import type { Context } from "../context.ts";

export const pathFlag = toggle("Add the file that defines each");

/** The definitions that a launch from here would see, and the problems of the settings. It needs no room. */
export function openCatalogue({ env, cwd, root }: Context): { catalogue: Catalogue; problems: ConfigProblem[] } {
  const workspace = (root === undefined ? inheritedWorkspace(env) : undefined) ?? resolveWorkspace(root ?? cwd, env);
  const { config, problems } = loadConfig(env);
  return { catalogue: new Catalogue(env, workspace.root, config), problems };
}

/** What the three `profiles` commands do. `none` is said where there is nothing to list. */
export function listProfiles(
  context: Context,
  withPaths: boolean,
  rowsOf: (catalogue: Catalogue) => ProfileRow[],
  none = "No profiles configured.",
): void {
  const { out, env } = context;
  const { catalogue, problems } = openCatalogue(context);
  for (const problem of [...problems, ...catalogue.problems()]) out.warn(describeProblem(problem), problem.fix);
  const rows = rowsOf(catalogue).map((row) => (withPaths ? row : { ...row, path: undefined }));
  if (rows.length === 0 && !out.isJson) {
    out.note(none);
    return;
  }
  out.result(rows, () =>
    table(
      rows.map((row) => [
        span(row.name, { bold: true }),
        row.state ? span(row.state, { tone: row.state === "broken" ? "alarm" : "warn" }) : span(runs(row)),
        ...(row.path === undefined ? [] : [span(tilde(row.path, env))]),
        span(row.state === "untrusted" ? "needs `rimz trust grant`" : (row.error ?? row.description ?? ""), {
          dim: true,
        }),
      ]),
    ),
  );
}

function runs({ source, agent, model, effort, tier, tier_fallback }: ProfileRow): string {
  const tiered = tier && `${tier}${tier_fallback ? " (fallback)" : ""}`;
  return source === "command" ? source : [agent, tiered, model, effort].filter(Boolean).join(" · ");
}
