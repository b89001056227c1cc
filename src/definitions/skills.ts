import { existsSync, lstatSync, readlinkSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Adapter } from "../adapters/adapter.ts";
import type { LaunchPlace } from "../adapters/launch.ts";
import type { Complaint } from "../config/complaints.ts";
import { valueAt } from "../config/values.ts";
import { errorCode, errorMessage } from "../os/errors.ts";
import { ifPresent, listDirectory, makeDirectory, removeFile } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { agentsHome, fileReader } from "./files.ts";
import { parseMarkdown, parseYaml } from "./markdown.ts";
import { attempt, DefinitionError } from "./problem.ts";

const readMetadata = fileReader((text, path) => (path.endsWith(".md") ? parseMarkdown : parseYaml)(text, path).data);

const libraryOf = (env: Env): string => join(agentsHome(env), "skills");
const isSkill = (directory: string): boolean => existsSync(join(directory, "SKILL.md"));

function skillsIn(root: string): string[] {
  return (existsSync(root) ? listDirectory(root) : []).map((name) => join(root, name)).filter(isSkill);
}

/** Why the model of this agent could not invoke a skill. */
export function skillProblem({ shaping: { skills } }: Adapter, name: string, env: Env): Complaint | undefined {
  const places = [...(skills ? [skills.root(env)] : []), libraryOf(env)].map((root) => join(root, name));
  const directory = places.find(isSkill);
  if (!directory) {
    return { message: `there is no skill ${name}`, fix: `put its SKILL.md in ${places.join(" or ")}` };
  }
  if (!skills) return undefined;
  const { file, key, value } = skills.userOnly;
  // A skill that we cannot read is the agent's to judge.
  const metadata = attempt(() => readMetadata(join(directory, file)));
  if (metadata instanceof DefinitionError || valueAt(metadata, key) !== value) return undefined;
  return {
    message: `the skill ${name} is for the user alone`,
    fix: `stop naming it, or remove ${key.join(".")} from ${join(directory, file)}`,
  };
}

/** The directories of the skills that an agent would find, but that are not among those allowed. */
export function unlistedSkills({ shaping: { skills } }: Adapter, allowed: string[], place: LaunchPlace): string[] {
  if (!skills) return [];
  const found = [skills.root(place.env), libraryOf(place.env), ...skills.otherRoots(place)].flatMap(skillsIn);
  return [...new Set(found)].filter((directory) => !allowed.includes(basename(directory)));
}

/** Links the library's skills where the agent looks for them, and gives a warning for each that is not. */
export function linkSkills({ shaping: { skills } }: Adapter, env: Env): string[] {
  if (!skills) return [];
  const [root, library] = [skills.root(env), libraryOf(env)];
  try {
    for (const link of libraryLinks(root, env)) if (!existsSync(link)) removeFile(link);
    return skillsIn(library).flatMap((skill) => linkSkill(skill, join(root, basename(skill))) ?? []);
  } catch (error) {
    return [`the skill library is not linked into ${root}: ${errorMessage(error)}`];
  }
}

/** The links in an agent's skill folder that lead into the library. */
export function libraryLinks(root: string, env: Env): string[] {
  const isOurs = (link: string) => lstatSync(link).isSymbolicLink() && dirname(readlinkSync(link)) === libraryOf(env);
  return listDirectory(root)
    .map((name) => join(root, name))
    .filter((link) => ifPresent(() => isOurs(link)));
}

function linkSkill(skill: string, link: string): string | undefined {
  makeDirectory(dirname(link));
  try {
    symlinkSync(skill, link);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  return ifPresent(() => realpathSync(link)) === realpathSync(skill) ? undefined : `your own ${link} hides ${skill}`;
}
