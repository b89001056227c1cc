import { readThreshold, type Threshold } from "../config/kinds.ts";
import { CONSENSUS } from "./bundles.ts";
import { BUILT_IN, type Content, type Declaration, type Prompt } from "./declaration.ts";
import { DefinitionError, dependOn } from "./problem.ts";
import { findProfile, promptNamed, readProfile, type Scope, withLayer } from "./recipe.ts";
import { type Role, type Roster, readRoster, type Signal } from "./roster.ts";
import type { LaunchSettings, Order } from "./settings.ts";

interface Seat {
  role: string;
  /** The profile that the role is built on. */
  profile: string;
  owns: string[];
  signals: Signal[];
  /** The role's own threshold, else the machine's, else the default. */
  flipCompact: Threshold;
  settings: LaunchSettings;
}

export interface Team {
  name: string;
  description: string | undefined;
  /** A path, or `built-in`. */
  source: string;
  /** A cell is a role, or else what it would be in any layout. */
  layout: string;
  /** Undefined only where there are no roles. */
  leader: string | undefined;
  /** As declared, without `Done`. Where there are none, the seats' `owns` still count for a flip. */
  stages: string[];
  seats: Seat[];
  /** Gitignore patterns. */
  scratchFiles: string[];
  /** `builtin` or a path, for a team with stages. */
  consensus: string | undefined;
  /** The files of the team's own prompt, which follows the consensus. */
  promptFiles: string[];
}

function notesFile(stage: string): string {
  return `${stage.toLowerCase().replace(/[^\p{L}\p{N}_]+/gu, "-")}-notes.md`;
}

export function readTeam(
  scope: Scope,
  declaration: Declaration,
  settle: (order: Order, role: string) => LaunchSettings,
): Team {
  const { name, source } = declaration;
  const content = declaration.read();
  const roster = readRoster(content);
  const { values, roles, leader, layout, stages } = roster;
  const { consensus, own } = teamPrompts(roster, content, source);

  const seat = (role: Role): Seat => {
    const { description, ...order } = seatOrder(scope, roster, role, content);
    const place = consensus && { source: BUILT_IN, text: seatText(name, roster, role) };
    const settings = settle({ ...order, teamPrompts: [consensus ?? [], own, place ?? []].flat() }, role.name);
    const silent = role.name !== leader;
    const { tools } = settings;
    const usual = scope.config["harness.flip_compact"] ?? (role.owns.includes("Plan") ? "120k" : "180k");
    return {
      role: role.name,
      profile: role.profile,
      owns: role.owns,
      signals: role.signals,
      flipCompact: role.values["flip-compact"] ?? (readThreshold(usual) as Threshold),
      settings: {
        ...settings,
        profile: `${name}.${role.name}`,
        description,
        team: name,
        role: role.name,
        silent,
        tools: tools && { ...tools, names: tools.names.filter((tool) => !silent || tool !== "AskUserQuestion") },
      },
    };
  };

  const hasBoard = stages.length > 0 || roles.some(({ owns }) => owns.length > 0);
  const memory = hasBoard ? ["blackboard.md", ...stages.map(notesFile)] : [];
  return {
    name,
    description: values.description,
    source,
    layout,
    leader,
    stages,
    seats: roles.map(seat),
    scratchFiles: [...new Set([...memory.map((file) => `/${file}`), ...(values["scratch-files"] ?? [])])],
    consensus: consensus && (consensus.source === BUILT_IN ? "builtin" : consensus.source),
    promptFiles: own.map((prompt) => prompt.source),
  };
}

function teamPrompts({ values, stages }: Roster, content: Content, source: string) {
  const read = (key: string) => (file: string) => promptNamed(content, file, () => content.at(key));
  const file = values["consensus-file"];
  if (file && stages.length === 0) {
    throw new DefinitionError(content.at("consensus-file"), "a team without stages has no consensus", "add `stages`");
  }
  const builtIn = stages.length > 0 ? { source: BUILT_IN, text: CONSENSUS } : undefined;
  const own: Prompt[] =
    content.format === "markdown"
      ? [{ source, text: content.body }].filter(({ text }) => text)
      : (values["append-system-prompt-files"] ?? []).map(read("append-system-prompt-files"));
  return { consensus: file ? read("consensus-file")(file) : builtIn, own };
}

function seatOrder(scope: Scope, { values }: Roster, role: Role, content: Content): Order & { description?: string } {
  const where = () => role.at(content.format === "markdown" ? "agent" : "profile");
  const declaration = findProfile(scope, "agents", role.profile, where);
  const plain = dependOn(role.profile, where, () => readProfile(scope, declaration));
  const traits = [
    { names: role.values.traits, where: () => role.at("traits") },
    { names: values.traits, where: () => content.at("traits") },
  ];
  const profile = traits.some(({ names }) => names?.length) ? readProfile(scope, declaration, traits) : plain;
  if (profile.values["empty-dir"]) {
    throw new DefinitionError(
      where(),
      `${role.profile} runs in an empty directory`,
      "seat a profile without `empty-dir`",
    );
  }
  return { ...withLayer(scope, profile, role.values, content, role.at), description: profile.description, where };
}

/** What no shared text can say: which member this is, and who owns what. */
function seatText(team: string, { roles, leader, stages }: Roster, role: Role): string {
  const lines = stages.map((stage) => {
    const owner = roles.find(({ owns }) => owns.includes(stage));
    return `- ${stage}: ${owner === role ? "you" : owner ? `@${owner.name}` : "no owner"}, ${notesFile(stage)}`;
  });
  const leads = role.name === leader ? "You are its leader." : `Its leader is @${leader}.`;
  return [
    "# Your seat",
    "",
    `You are @${role.name} in the team ${team}. ${leads} The stages, their owners and their notes:`,
    ...lines,
  ].join("\n");
}
