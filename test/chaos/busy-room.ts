import { existsSync } from "node:fs";
import type { CardJson } from "../../src/cards/json.ts";
import type { MessageJson } from "../../src/messages/json.ts";
import { as, TeamRoom } from "../rig/team-room.ts";
import { Clock } from "./clock.ts";
import { type Command, type Fault, type History, LIMIT_MS } from "./oracle.ts";
import type { Random } from "./random.ts";
import { Witness } from "./witness.ts";

export const RESIDENTS = ["@ada", "@bob", "@boss", "@lead#work", "@coder#work"];
const LIMIT = `${LIMIT_MS / 1000}s`;
const HUNG_MS = 45_000;

/** A room with two agents, a parent of subagents and a team, which keeps the history of all that is done to it. */
export class BusyRoom extends TeamRoom {
  readonly clock = new Clock(this);
  readonly commands: Command[] = [];
  readonly faults: Fault[] = [];
  /** By the agent's id, which is a new one after each rebirth. */
  private readonly addresses = new Map<string, string>();
  private boss: CardJson;
  private readonly witness = new Witness(this);
  private readonly began = performance.now();
  private team: Awaited<ReturnType<TeamRoom["duo"]>>;

  get elapsed(): number {
    return Math.round(performance.now() - this.began);
  }

  async populate(): Promise<void> {
    this.write(".rimz/config.toml", '[agents.subagents]\ngrace = "1s"\n');
    await this.open();
    for (const name of ["ada", "bob", "boss"]) await this.launch("scripted", "--name", name);
    this.team = await this.duo("work");
    await this.settleIn();
  }

  /** After tmux has died. */
  async reopen(): Promise<void> {
    await this.ok(["start", "--no-attach"]);
    // Where a run was first to open the room, its agents stay parked.
    const live = (await this.agents()).map(({ handle }) => handle);
    if (!live.includes("@ada")) for (const lane of ["main", "work"]) await this.ok(["agents", "resume", lane, "--bg"]);
    await this.settleIn();
  }

  private async settleIn(): Promise<void> {
    // The user's, beside the room. Only a tmux that dies takes it along.
    await this.tmux("new-session", "-d", "-s", "own");
    for (const address of RESIDENTS) {
      const card = await this.agentWhere(address, "be there", (it) => it.status !== "ended" && !!it.context.window);
      this.addresses.set(card.id, address);
      if (address === "@boss") this.boss = card;
    }
  }

  async messages(): Promise<MessageJson[]> {
    return this.json(["message", "list", "--all", "--system", "--limit", "0"]);
  }

  history(messages: MessageJson[]): History {
    const { commands, faults, team } = this;
    return {
      ...{ commands, faults, residents: RESIDENTS },
      board: existsSync(team.board) ? this.read(team.board) : "",
      prompts: this.witness.prompts().map(({ agent, text }) => ({ agent: this.addresses.get(agent) ?? agent, text })),
      inDoubt: messages.filter(({ status, attempts }) => status === "archived" && attempts > 0).map(({ text }) => text),
    };
  }

  /** What the room's users do. Each gives one command, with a token that no other has. */
  readonly actors: Record<string, (random: Random) => Promise<void>> = {
    message: (random) => this.message(random, random.pick([[], [], ["--steer"]])),
    wait: (random) => this.message(random, [`--wait=${LIMIT}`], true),
    run: (random) =>
      this.give((token) => ({
        args: ["agents", "scripted", task(random, token), "-p", "--timeout", LIMIT],
        effects: [{ in: "launch" }],
        answers: true,
      })),
    subagent: async (random) => {
      // A report names the task, which is the prompt without its steps.
      await this.give(
        (token) => ({
          args: ["subagents", "scripted", `${token} ${task(random, "done")}`, "--timeout", LIMIT],
          effects: [{ in: "launch" }, { in: "report", of: "@boss" }],
        }),
        as(this.boss),
      );
      // A report waits until all have settled.
      await Bun.sleep(random.between(500, 2500));
    },
    flip: (random) => {
      const [stage, owner] = random.pick([
        ["Plan", "@lead#work"],
        ["Build", "@coder#work"],
        ["Check", "@lead#work"],
      ]);
      return this.give((token) => ({
        args: ["teams", "flip", this.team.name, stage, task(random, token)],
        effects: [{ in: "board" }, { in: "prompt", of: owner }],
      }));
    },
    record: () =>
      this.give((token) => ({
        args: ["teams", "record", this.team.name, "Decisions", token],
        effects: [{ in: "board" }],
      })),
  };

  private message(random: Random, flags: string[], answers = false): Promise<void> {
    const to = random.pick(["@ada", "@bob"]);
    return this.give((token) => ({
      args: ["message", to, task(random, token), ...flags],
      effects: [{ in: "prompt", of: to }],
      answers,
    }));
  }

  private async give(plan: (token: string) => Pick<Command, "args" | "effects" | "answers">, options = {}) {
    const token = `t${this.commands.length}x`;
    const command: Command = { token, ...plan(token), from: this.elapsed, to: Infinity };
    this.commands.push(command);
    const hung = new Promise<undefined>((resolve) => setTimeout(resolve, HUNG_MS).unref());
    command.result = await Promise.race([this.cli(command.args, options), hung]);
    command.to = this.elapsed;
  }
}

function task(random: Random, answer: string): string {
  return `${random.pick(["", "", "[[work 0.1]] ", "[[work 0.3]] "])}[[say ${answer}]]`;
}
