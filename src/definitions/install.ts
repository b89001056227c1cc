import { copyFileSync } from "node:fs";
import { basename, join } from "node:path";
import { adapterFor } from "../adapters/registry.ts";
import { freeBackup } from "../config/backup.ts";
import { isPresent } from "../config/files.ts";
import { writeSettings } from "../config/write.ts";
import { thisBuild } from "../os/build.ts";
import { errorCode, UserError } from "../os/errors.ts";
import { ifPresent } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import type { BundleSource } from "./bundle-source.ts";
import { CONSENSUS } from "./bundles.ts";
import { BUILT_IN, type Declaration, SECTIONS, type Section } from "./declaration.ts";
import { PROFILE_FIELDS, readFields } from "./fields.ts";
import { agentsHome, readPlainText } from "./files.ts";
import { parseLayout } from "./layout.ts";
import { machineLibrary } from "./library.ts";
import { nameProblem } from "./names.ts";
import { attempt, DefinitionError } from "./problem.ts";
import { readRoster } from "./roster.ts";

const COPY_MARK = "<!-- A copy to read, from RimZ";

export interface Installed {
  path: string;
  outcome: "written" | "replaced" | "kept";
  /** Where the text that it replaced was saved. */
  backup?: string;
}

export function bundleNames({ declarations }: BundleSource): string[] {
  return declarations.flatMap(({ section, name }) => (section === "teams" && !nameProblem(name) ? name : [])).sort();
}

/** Copies a team, and all that it uses, into the home. Nothing is written unless all of it may be. */
export function installBundle(
  source: BundleSource,
  name: string,
  env: Env,
  { force }: { force: boolean },
): Installed[] {
  const home = agentsHome(env);
  const files = [...bundleFiles(source, name)].map(([file, text]) => ({ path: join(home, file), text }));
  const [team] = files;
  refuseRivals(files, env);
  // Bundles share profiles, and a kind base shapes every profile of the user's.
  const isKept = (file: (typeof files)[number]): boolean =>
    isPresent(file.path) &&
    (adapterFor(basename(file.path, ".md")) !== undefined ||
      ((force || file !== team) && attempt(() => readPlainText(file.path)) === file.text));
  const taken = files.filter((file) => isPresent(file.path) && !isKept(file));
  if (!force && taken.length > 0) {
    const paths = taken.map(({ path }) => path).join(", ");
    throw new UserError("failed", `${paths} already ${taken.length > 1 ? "exist" : "exists"}`, {
      fix: "add --force to replace what is there, and keep its text as .bak",
    });
  }
  // The team comes last, so that it never exists without its profiles.
  return files
    .toReversed()
    .map((file): Installed => (isKept(file) ? { path: file.path, outcome: "kept" } : write(file.path, file.text)))
    .reverse();
}

function write(path: string, text: string): Installed {
  try {
    const backup = isPresent(path) ? freeBackup(path) : undefined;
    if (backup) ifPresent(() => copyFileSync(path, backup));
    writeSettings(path, text);
    return { path, outcome: backup ? "replaced" : "written", backup };
  } catch (cause) {
    throw new UserError("failed", `cannot write ${path} (${errorCode(cause)})`, {
      fix: "check the permissions of the file and its directory",
      cause,
    });
  }
}

/** A second definition of a name would break both. */
function refuseRivals(files: { path: string }[], env: Env): void {
  const library = machineLibrary(env);
  for (const { path } of files.filter((file) => !file.path.startsWith(join(agentsHome(env), "traits/")))) {
    const name = basename(path, ".md");
    const rival = SECTIONS.flatMap((section) => library.get(section, name) ?? []).find(
      ({ source }) => source !== BUILT_IN && source !== path,
    );
    if (!rival) continue;
    throw new UserError("failed", `the bundle defines ${name}, and so does ${rival.source}`, {
      fix: "rename or remove yours first",
    });
  }
}

/** Texts by their paths in a home, the team's first. What the source lacks is left for the home to supply. */
function bundleFiles(source: BundleSource, team: string): Map<string, string> {
  if (!bundleNames(source).includes(team)) {
    throw new UserError("failed", `there is no bundle ${team}`, {
      fix: `choose from ${bundleNames(source).join(", ")}`,
    });
  }
  const files = new Map<string, string>();
  const takeUses = ({ traits = [], subagents = [] }: { traits?: string[]; subagents?: string[] }): void => {
    for (const name of subagents) take("subagents", name);
    for (const name of traits) {
      const text = source.trait(name);
      if (text !== undefined) files.set(`traits/${name}.md`, text);
    }
  };
  const take = (section: Section, name: string | undefined): void => {
    const declaration = source.declarations.find((it) => it.section === section && it.name === name);
    if (!declaration || files.has(`${section}/${name}.md`)) return;
    files.set(`${section}/${name}.md`, source.text(declaration));
    follow(declaration);
  };
  const follow = ({ section, read }: Declaration): void => {
    const content = read();
    if (section === "teams") {
      const { values, roles, layout } = readRoster(content);
      takeUses(values);
      for (const role of roles) takeUses(role.values);
      const cells = parseLayout(layout)
        .flat()
        .map(({ word }) => word)
        .filter((cell) => !adapterFor(cell) && !roles.some(({ name }) => name === cell));
      for (const name of [...roles.map(({ profile }) => profile), ...cells]) take("agents", name);
    } else {
      const values = readFields(PROFILE_FIELDS.markdown, content.data, content.at);
      takeUses(values);
      take(adapterFor(values.agent ?? "") ? "agents" : section, values.agent);
    }
  };
  take("teams", team);
  return files;
}

/** Keeps `teams/consensus.md` a true copy. One that the user has put there is left alone. */
export function refreshConsensusCopy(env: Env): void {
  const path = join(agentsHome(env), "teams/consensus.md");
  const text = `${COPY_MARK} ${thisBuild.version}. Edits here change nothing, and are overwritten. -->\n\n${CONSENSUS}\n`;
  const old = attempt(() => readPlainText(path));
  if (old instanceof DefinitionError || old === text || old?.startsWith(COPY_MARK) === false) return;
  try {
    writeSettings(path, text);
  } catch {
    // Nothing reads the copy, so a read-only home is no reason to stop.
  }
}
