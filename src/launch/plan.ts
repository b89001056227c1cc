import type { Adapter } from "../adapters/adapter.ts";
import { MODES, type Mode } from "../adapters/launch.ts";
import { adapterFor, adapters } from "../adapters/registry.ts";
import { RESERVED_NAMES } from "../fleet/address.ts";
import { UserError } from "../os/errors.ts";
import { type Cell, parseLayout } from "./layout.ts";
import { MAX_PROMPT_BYTES, promptTooLong } from "./prompt.ts";
import type { LaunchRequest } from "./request.ts";

export type AgentSeat = Cell & { type: "agent"; adapter: Adapter; mode: Mode | undefined; prompt?: string };
export type Seat = AgentSeat | (Cell & { type: "shell" }) | (Cell & { type: "program" });

function usage(message: string, fix: string): UserError {
  return new UserError("usage", message, { fix });
}

/** What each cell runs. Throws on anything that would go wrong, before a pane or a record exists. */
export function planSeats(request: LaunchRequest, isInstalled: (program: string) => boolean): Seat[][] {
  const columns = parseLayout(request.spec).map((column) => column.map((cell) => seatFor(cell, request, isInstalled)));
  const agents = columns.flat().filter((seat) => seat.type === "agent");
  const { name, channel, prompt } = request;
  for (const { role } of agents) if (role !== undefined) checkHandle(role, "role");
  if (name !== undefined) checkHandle(name, "name");
  if (name !== undefined && agents.length !== 1)
    throw usage("--name names one agent", "give each its own role instead: claude:planner,codex:coder");
  if (channel !== undefined && !/^[\w-]{1,64}$/.test(channel)) {
    throw usage(`'${channel}' is not a channel name`, "use letters, digits, `-` and `_`, with no `#`");
  }
  if (request.placement === "pane" && columns.flat().length > 1)
    throw usage("--new-pane takes one cell", "drop it, and the layout gets a tab");
  const { model, effort, mode, description } = request;
  if (model === "" || effort === "")
    throw usage(`--${model === "" ? "model" : "effort"} is empty`, "give it a value, or leave it out");
  const flagLike = [model, effort].find((value) => value?.startsWith("-"));
  if (flagLike) throw usage(`'${flagLike}' is no model or effort`, "give the flag its value");
  if (request.detach && !prompt?.trim())
    throw usage("--detach needs a prompt", "without one there is no report to drop");
  if (
    agents.length === 0 &&
    [prompt, model, effort, mode, description, request.args[0]].some((value) => value !== undefined)
  ) {
    throw usage(`'${request.spec}' has no agent to take a prompt, flags or arguments`, "add one, as in 'claude,term'");
  }
  if (prompt?.trim()) leaderOf(agents, prompt).prompt = prompt;
  return columns;
}

function seatFor(cell: Cell, request: LaunchRequest, isInstalled: (program: string) => boolean): Seat {
  const [, kind = cell.word, suffix] = new RegExp(`^(.+)-(${MODES.join("|")})$`).exec(cell.word.toLowerCase()) ?? [];
  const adapter = adapterFor(kind.toLowerCase());
  if (!adapter) {
    if (cell.word !== "term" && !isInstalled(cell.word)) {
      throw new UserError("failed", `'${cell.word}' is no agent, and no program on PATH`, {
        fix: `use ${adapters.map((known) => known.kind).join(", ")} (each also with ${MODES.map((mode) => `-${mode}`).join(", ")}), or term for a shell`,
      });
    }
    if (cell.role !== undefined) throw usage(`'${cell.word}' is no agent, so it takes no role`, `drop ':${cell.role}'`);
    return { ...cell, type: cell.word === "term" ? "shell" : "program" };
  }
  if (!isInstalled(adapter.command[0])) {
    throw new UserError("failed", `${adapter.name} is not installed: no \`${adapter.command[0]}\` on PATH`, {
      fix: `install it: ${adapter.installHint}`,
    });
  }
  const mode = request.mode ?? (suffix as Mode | undefined);
  if (mode && !adapter.launch.modes[mode]) {
    throw new UserError("failed", `${adapter.name} has no ${mode} mode`, {
      fix: `its modes: ${Object.keys(adapter.launch.modes).join(", ")}`,
    });
  }
  return { ...cell, type: "agent", adapter, mode };
}

function checkHandle(handle: string, what: string): void {
  if (!/^[A-Za-z][\w-]{0,39}$/.test(handle)) {
    throw usage(`'${handle}' cannot be a ${what}`, "use up to 40 letters, digits, `-` and `_`, starting with a letter");
  }
  const word = handle.toLowerCase();
  if (RESERVED_NAMES.includes(word) || adapterFor(word.replace(/-\d+$/, ""))) {
    throw usage(`@${handle} already means something else`, `choose another ${what}`);
  }
}

function leaderOf(agents: AgentSeat[], prompt: string): AgentSeat {
  const leader = (agents.find((seat) => seat.role) ?? agents[0]) as AgentSeat;
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES) throw promptTooLong();
  if (prompt.includes("\0")) throw usage("the prompt holds a NUL byte", "give text, or the path of the file");
  if (!leader.role && agents.filter((seat) => seat.word === leader.word).length > 1) {
    throw usage(
      `which ${leader.word} gets the prompt?`,
      `give that one a role, as in '${leader.word}:lead,${leader.word}'`,
    );
  }
  return leader;
}
