import { launcherPath, thisBuild } from "../../os/build.ts";
import { UserError } from "../../os/errors.ts";
import { atVersion, parseSource, rememberedSource, rememberSource } from "../../upkeep/install/source.ts";
import { replacePackage, updatablePackage } from "../../upkeep/install/update.ts";
import { defineCommand, valued } from "../command.ts";
import { refuseAgent } from "../config/user-only.ts";

export const command = defineCommand({
  summary: "Upgrade RimZ through npm, and move live rooms to it",
  details:
    "npm does not record where a global install came from, so name the source once with --from. " +
    "A version that does not compile changes nothing.",
  flags: {
    from: valued("SPEC", "A Git URL, a clone or a tarball; remembered for later updates"),
    version: valued("TAG", "A tag, branch or commit of that repository, for this update only"),
  },
  examples: ["rimz update --from ~/src/rimz", "rimz update", "rimz update --version v0.2.0"],
  async run({ from, version: tag }, context) {
    const { env, cwd, out } = context;
    await refuseAgent(context, "update RimZ");
    const directory = updatablePackage();
    const named = from ?? rememberedSource(env);
    if (named === undefined) {
      throw new UserError("usage", "npm does not record where this install came from", {
        fix: "name it once: `rimz update --from SPEC`, with a Git URL, a clone or a tarball",
      });
    }
    const source = parseSource(named, cwd, env);
    const spec = tag === undefined ? source : atVersion(source, tag);
    out.note(`Fetching ${spec.replace(/\/\/[^/@]*@/, "//")}`);
    const { version, changed } = await replacePackage(directory, spec, env);
    rememberSource(source, env);
    if (!changed) return out.print(`rimz ${version} is up to date.`);

    out.print(`Updated rimz from ${thisBuild.version} to ${version}.`);
    const status = await Bun.spawn([launcherPath(), "reload"], { env, stdio: ["ignore", "inherit", "inherit"] }).exited;
    if (status === 0) return;
    throw new UserError("failed", `RimZ is updated, but \`rimz reload\` exited with ${status}`, {
      fix: "run `rimz reload` again, or go back with `rimz update --version TAG`",
    });
  },
});
