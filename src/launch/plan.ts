import { type Cell, parseLayout } from "../definitions/layout.ts";
import { handleProblem } from "../definitions/names.ts";
import type { Team } from "../definitions/team.ts";
import { usage } from "../os/errors.ts";
import { MAX_PROMPT_BYTES, promptTooLong } from "./prompt.ts";
import { type LaunchRequest, overridesOf } from "./request.ts";
import { type AgentSeat, agentSeat, agentsOf, type Seat, seatFor, type Vocabulary } from "./seat.ts";

export interface Plan {
  columns: Seat[][];
  /** The team that the request names, or names seats of. */
  team: Team | undefined;
  /** Whether it names the team itself. */
  isWhole: boolean;
}

/**
 * What each cell runs. Throws on anything that would go wrong, before a pane or a record exists. `teamHere` is the
 * team of the caller's lane, whose roles need no `TEAM.` before them.
 */
export function planSeats(request: LaunchRequest, vocabulary: Vocabulary, teamHere?: string): Plan {
  checkFlags(request);
  const plan = planTeam(request, vocabulary) ?? planCells(request, vocabulary, teamHere);
  const agents = agentsOf(plan.columns);
  const { name, prompt, description } = request;
  if (name !== undefined && agents.length !== 1)
    throw usage("--name names one agent", "give each its own role instead: claude:planner,codex:coder");
  if (request.placement === "pane" && plan.columns.flat().length > 1)
    throw usage("--new-pane takes one cell", "drop it, and the layout gets a tab");
  const forAgents = [prompt, description, request.args[0], ...Object.values(overridesOf(request))];
  if (agents.length === 0 && forAgents.some((value) => value !== undefined)) {
    throw usage(`'${request.spec}' has no agent to take a prompt, flags or arguments`, "add one, as in 'claude,term'");
  }
  const leader = leaderOf(agents, plan.team);
  if (leader) leader.leads = true;
  if (leader && prompt?.trim()) leader.prompt = checkedPrompt(prompt, leader, plan.isWhole ? [] : agents);
  return plan;
}

export function keepsBoard({ seats }: Team): boolean {
  return seats.some(({ owns }) => owns.length > 0);
}

/** Tells two launches of one layout from those of another. */
export function lineupOf(columns: Seat[][]): string {
  return agentsOf(columns)
    .map(({ settings, role = "" }) => `${settings.profile ?? settings.kind}:${role.toLowerCase()}`)
    .join();
}

function checkFlags({ name, channel, model, effort, detach, prompt, tree, cwd }: LaunchRequest): void {
  if (name !== undefined) checkHandle(name, "name");
  if (channel !== undefined && !/^[\w-]{1,64}$/.test(channel)) {
    throw usage(`'${channel}' is not a channel name`, "use letters, digits, `-` and `_`, with no `#`");
  }
  if (tree && (channel ?? cwd) !== undefined)
    throw usage("a worktree is a place and a lane already", `leave --${cwd === undefined ? "channel" : "cwd"} out`);
  if (model === "" || effort === "")
    throw usage(`--${model === "" ? "model" : "effort"} is empty`, "give it a value, or leave it out");
  const flagLike = [model, effort].find((value) => value?.startsWith("-"));
  if (flagLike) throw usage(`'${flagLike}' is no model or effort`, "give the flag its value");
  if (detach && !prompt?.trim()) throw usage("--detach needs a prompt", "without one there is no report to drop");
}

function planTeam(request: LaunchRequest, vocabulary: Vocabulary): Plan | undefined {
  const { catalogue, namespace } = vocabulary;
  const overrides = overridesOf(request);
  const isTaken = namespace !== "agents" || Object.hasOwn(catalogue.config["agents.commands"], request.spec);
  const team = isTaken ? undefined : catalogue.team(request.spec, overrides);
  if (!team) return undefined;
  const fill = (cell: Cell): Seat => {
    const seat = team.seats.find(({ role }) => role === cell.word);
    return seat
      ? agentSeat(
          { word: `${team.name}.${seat.role}`, role: seat.role },
          seat.settings,
          overrides,
          request.args,
          vocabulary,
        )
      : seatFor(cell, overrides, request.args, vocabulary);
  };
  return { columns: parseLayout(team.layout).map((column) => column.map(fill)), team, isWhole: true };
}

function planCells(request: LaunchRequest, vocabulary: Vocabulary, teamHere: string | undefined): Plan {
  const { catalogue } = vocabulary;
  const fill = (cell: Cell): Seat => {
    if (cell.role !== undefined) checkHandle(cell.role, "role");
    const word = (cell.role === undefined && teamHere && seatNamed(cell.word, teamHere, vocabulary)) || cell.word;
    const seat = seatFor({ ...cell, word }, overridesOf(request), request.args, vocabulary);
    if (seat.type === "agent" && seat.settings.role && seat.role !== seat.settings.role)
      throw usage(`${word} has its role already`, `drop ':${seat.role}'`);
    return seat;
  };
  const columns = parseLayout(request.spec).map((column) => column.map(fill));
  const agents = agentsOf(columns);
  const roles = agents.flatMap(({ role }) => role?.toLowerCase() ?? []);
  const twice = roles.find((role, index) => roles.indexOf(role) !== index);
  if (twice) throw usage(`the role ${twice} is given twice`, "give each cell a role of its own");
  const [team, other] = new Set(agents.flatMap(({ settings }) => settings.team ?? []));
  if (other) throw usage(`the layout has seats of both ${team} and ${other}`, "launch each team's seats apart");
  return { columns, team: team === undefined ? undefined : catalogue.team(team), isWhole: false };
}

/** `TEAM.ROLE` for a bare role, unless the word is also another profile than the one that the role is built on. */
function seatNamed(word: string, teamName: string, { catalogue }: Vocabulary): string | undefined {
  const entry = catalogue.teams().find(({ name }) => name === teamName);
  const seat = entry?.state === "ready" ? entry.value.seats.find(({ role }) => role === word) : undefined;
  return seat && (seat.profile === word || !catalogue.cell(word)) ? `${teamName}.${word}` : undefined;
}

function checkHandle(handle: string, what: "role" | "name"): void {
  const problem = handleProblem(handle, what);
  if (problem) throw usage(problem.message, problem.fix);
}

function leaderOf(agents: AgentSeat[], team: Team | undefined): AgentSeat | undefined {
  return agents.find(({ role }) => role && role === team?.leader) ?? agents.find(({ role }) => role) ?? agents[0];
}

function checkedPrompt(prompt: string, leader: AgentSeat, agents: AgentSeat[]): string {
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES) throw promptTooLong();
  if (prompt.includes("\0")) throw usage("the prompt holds a NUL byte", "give text, or the path of the file");
  if (!leader.role && agents.filter((seat) => seat.word === leader.word).length > 1) {
    throw usage(
      `which ${leader.word} gets the prompt?`,
      `give that one a role, as in '${leader.word}:lead,${leader.word}'`,
    );
  }
  return prompt;
}
