import { findingOf } from "../config/doctor.ts";
import { loadConfig } from "../config/load.ts";
import { type Checked, ok } from "../os/doctor.ts";
import type { Env } from "../os/paths.ts";
import { plural } from "../term/format.ts";
import { Catalogue } from "./catalogue.ts";
import { validate } from "./listing.ts";

export function checkDefinitions(root: string, env: Env): Checked {
  const { rows, problems } = validate(new Catalogue(env, root, loadConfig(env).config), env);
  const profiles = rows.filter(({ namespace }) => namespace !== "teams").length;
  const teams = rows.filter(({ namespace, kind }) => namespace === "teams" && kind === null).length;
  return {
    findings: [
      ok(`${plural(profiles, "profile")} and ${plural(teams, "team")} can be launched`),
      ...problems.map((found) => findingOf(found, env)),
    ],
    facts: { profiles, teams },
  };
}
