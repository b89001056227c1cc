import { describeProblem } from "../../config/problem.ts";
import { clonedBundles, ownRepository, shippedBundles } from "../../definitions/bundle-source.ts";
import { bundleNames, installBundle, refreshConsensusCopy } from "../../definitions/install.ts";
import { thisBuild } from "../../os/build.ts";
import { UserError } from "../../os/errors.ts";
import { tilde } from "../../os/paths.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { openCatalogue } from "../agents/catalogue.ts";
import { defineCommand, optional, toggle, valued } from "../command.ts";

export const command = defineCommand({
  summary: "Copy a team and its profiles into your home, to edit",
  details:
    "The bundles that ship with RimZ run without this; a copy takes the place of the built-in one. " +
    "With no name, it lists the bundles. Read a bundle from elsewhere before you launch it: it sets its agents' prompts and modes.",
  args: { name: optional("The bundle") },
  flags: {
    force: toggle("Replace files that exist, and keep their text as .bak"),
    from: valued("GIT_URL", "Take it from this repository's teams/ and agents/"),
    ref: valued("REF", "A branch or a tag of that repository, or else of RimZ's own"),
  },
  examples: ["rimz teams install", "rimz teams install forge", "rimz teams install docs --from ../our-teams --ref v2"],
  async run({ name, force, from, ref }, context) {
    const { env, cwd, out } = context;
    if (force && name === undefined) {
      throw new UserError("usage", "--force needs a bundle's name", { fix: "`rimz teams install` lists them" });
    }
    const url = from ?? (ref === undefined ? undefined : ownRepository());
    if (ref !== undefined && url === undefined) {
      out.warn("RimZ's own repository is not known here, so these are the shipped bundles", "name one with --from");
    }
    using source = url === undefined ? shippedBundles : await clonedBundles(url, ref, env, cwd);
    if (name === undefined) {
      const version = url === undefined ? `v${thisBuild.version}` : (ref ?? "HEAD");
      const header = ["TEAM", "REF"].map((title) => span(title, { dim: true }));
      out.print(table([header, ...bundleNames(source).map((team) => [span(team, { bold: true }), span(version)])]));
      return;
    }
    const files = installBundle(source, name, env, { force });
    refreshConsensusCopy(env);
    const lines = files.map(({ path, outcome, backup }) => [
      span(`  ${outcome}`),
      span(tilde(path, env)),
      span(backup ? `the old text is in ${tilde(backup, env)}` : "", { dim: true }),
    ]);
    out.print([`installed ${name}`, ...table(lines)]);
    const team = openCatalogue(context)
      .catalogue.teams()
      .find((entry) => entry.name === name);
    if (team?.state === "broken") out.warn(describeProblem(team.problem), team.problem.fix);
  },
});
