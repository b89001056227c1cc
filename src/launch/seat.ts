import type { Adapter } from "../adapters/adapter.ts";
import { MODES, type Mode } from "../adapters/launch.ts";
import { adapterFor, adapters } from "../adapters/registry.ts";
import { nearMiss } from "../config/nearest.ts";
import type { Catalogue } from "../definitions/catalogue.ts";
import type { Namespace } from "../definitions/declaration.ts";
import type { Cell } from "../definitions/layout.ts";
import { COMMAND_WORDS } from "../definitions/names.ts";
import type { LaunchSettings, Overrides } from "../definitions/settings.ts";
import type { Agent } from "../fleet/agent.ts";
import { UserError } from "../os/errors.ts";

export interface AgentSeat extends Cell {
  type: "agent";
  adapter: Adapter;
  settings: LaunchSettings;
  /** What is replayed over its definition when it is started again. */
  overrides: Overrides;
  /** The mode whose flags it is given. Its arguments may amount to another: see `modeOf`. */
  mode: Mode | undefined;
  /** It is held to that mode, even where the mode's own flags would leave it free. */
  held?: boolean | undefined;
  /** From the command line. */
  args: readonly string[];
  leads?: boolean;
  prompt?: string;
  /** The agent whose place it takes, and the conversation that it picks up. */
  follows?: Agent;
  session?: string | undefined;
  /** Why it picks none up. */
  whyFresh?: string | undefined;
  warning?: string;
}

export type Seat = AgentSeat | (Cell & { type: "shell" }) | (Cell & { type: "program"; argv: string[] });

/** What the words of a layout can mean to one caller. */
export interface Vocabulary {
  catalogue: Catalogue;
  namespace: Namespace;
  isInstalled(program: string): boolean;
}

export function agentsOf(columns: Seat[][]): AgentSeat[] {
  return columns.flat().filter((seat) => seat.type === "agent");
}

export function seatFor(cell: Cell, overrides: Overrides, args: readonly string[], vocabulary: Vocabulary): Seat {
  const { catalogue, namespace, isInstalled } = vocabulary;
  const found = catalogue.cell(cell.word, overrides, namespace);
  if (found?.type === "agent") return agentSeat(cell, found.settings, overrides, args, vocabulary);
  const isShell = !found && cell.word === "term";
  const [program = "", ...words] = found?.argv ?? [cell.word];
  if (found && !isInstalled(program)) {
    throw new UserError("failed", `the command ${cell.word} runs '${program}', which is not on PATH`, {
      fix: `install it, or change agents.commands.${cell.word}`,
    });
  }
  if (!isShell && !isInstalled(program)) {
    const [kinds, modes] = [adapters.map(({ kind }) => kind), MODES.map((mode) => `-${mode}`)];
    const defined = [...catalogue.profiles(namespace), ...catalogue.teams()].map(({ name }) => name);
    const meant = nearMiss(cell.word, [...kinds, ...defined, ...COMMAND_WORDS]);
    throw new UserError("failed", `'${cell.word}' is no agent, and no program on PATH`, {
      fix: `${meant ? `did you mean ${meant}? Otherwise ` : ""}use ${kinds.join(", ")} (each also with ${modes.join(", ")}), a name from \`rimz ${namespace} profiles\`, or term for a shell`,
    });
  }
  if (cell.role !== undefined)
    throw new UserError("usage", `'${cell.word}' is no agent, so it takes no role`, { fix: `drop ':${cell.role}'` });
  return isShell ? { ...cell, type: "shell" } : { ...cell, type: "program", argv: [program, ...words] };
}

export function agentSeat(
  { word, role }: Cell,
  settings: LaunchSettings,
  overrides: Overrides,
  args: readonly string[],
  { isInstalled }: Vocabulary,
): AgentSeat {
  const adapter = adapterFor(settings.kind) as Adapter;
  if (!isInstalled(adapter.command[0])) {
    throw new UserError("failed", `${adapter.name} is not installed: no \`${adapter.command[0]}\` on PATH`, {
      fix: `install it: ${adapter.installHint}`,
    });
  }
  return { type: "agent", word, role: role ?? settings.role, adapter, settings, overrides, mode: settings.mode, args };
}
