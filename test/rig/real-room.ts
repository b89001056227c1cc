import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CardJson } from "../../src/cards/json.ts";
import { AgentPane } from "./agent-pane.ts";
import { type RealAgentOptions, realAgents } from "./real-agents.ts";
import { paneOf, TestRoom } from "./room.ts";
import { until } from "./wait.ts";

const HOLD = `#!/bin/sh
: >"$1.started"
until [ -e "$1.released" ]; do sleep 0.1; done
`;

/**
 * A room whose `claude` and `codex` are the stock CLIs. Their tools can run `./hold NAME`, which is silent until
 * `release(NAME)` and needs no approval; `./guarded NAME` is the same, but Claude asks first.
 */
export class RealRoom extends TestRoom {
  readonly model;

  constructor(options: RealAgentOptions & { project?: string } = {}) {
    super(options);
    this.model = realAgents(this, options);
    for (const path of ["hold", "guarded"]) this.write(join(this.project, path), HOLD, 0o755);
    // A login shell's /etc/profile may reset PATH.
    this.write(".profile", `PATH=${this.env.PATH}\n`);
    this.claudeSettings({ permissions: { defaultMode: "default", allow: ["Bash(./hold:*)", "Bash(claude:*)"] } });
  }

  claudeSettings(settings: object): void {
    const file = ".claude/settings.json";
    this.write(file, JSON.stringify({ ...JSON.parse(this.read(file)), ...settings }));
  }

  async holding(name: string): Promise<void> {
    await until(`the tool ${name} to start`, () => existsSync(`${this.project}/${name}.started`), {
      describe: () => this.describe(),
    });
  }

  release(name: string): void {
    this.write(`${this.project}/${name}.released`, "");
  }

  /** Launches an agent in a tab of its own. */
  async start(spec: string, ...args: string[]): Promise<RealAgent> {
    const { agents } = JSON.parse(await this.ok(["agents", spec, "--bg", "--json", ...args]));
    return this.drive(await this.agentWhere(agents[0].id, "have started", (agent) => agent.pid !== null));
  }

  /** Types a command into the shell of a new tab, and waits for the agent's card. */
  async typeByHand(command: string): Promise<RealAgent> {
    const pane = await this.tmux("new-window", "-PF", "#{pane_id}", "-t", `=${this.session}:`, "-c", this.project);
    await this.type(pane, command);
    const look = async () => (await this.agents()).find((agent) => paneOf(agent) === pane);
    return this.drive(await until(`a card for ${pane}`, look, { every: 100, describe: () => this.describe() }));
  }

  private drive(card: CardJson): RealAgent {
    return new RealAgent(this, card.id, paneOf(card));
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await super[Symbol.asyncDispose]();
    await this.model[Symbol.asyncDispose]();
  }
}

/** Answers the dialog with which Codex meets new hooks. It too ignores a key that comes at once. */
export async function reviewHooks<Pane extends AgentPane>(
  pane: Pane,
  choice: "Trust all" | "Continue without",
): Promise<Pane> {
  await pane.shows(/Hooks need review/);
  const isChosen = async () => {
    if (new RegExp(`^› \\d\\. ${choice}`, "m").test(await pane.screen())) return true;
    await pane.press(choice === "Trust all" ? "2" : "3");
    return !(await pane.screen()).includes("Hooks need review");
  };
  await until(`Codex to offer "${choice}"`, isChosen, { every: 200, describe: () => pane.screen() });
  await pane.press("Enter");
  return pane;
}

interface Change {
  at: string;
  status: string;
  source: string;
  cause: string;
}

/** An agent's pane together with its card. */
export class RealAgent extends AgentPane {
  private promptedAt = 0;

  constructor(
    private readonly room: RealRoom,
    readonly ref: string,
    pane: string,
  ) {
    super(room, pane);
  }

  card(): Promise<CardJson> {
    return this.room.agent(this.ref);
  }

  where(what: string, matches: (card: CardJson) => boolean, timeout?: number): Promise<CardJson> {
    return this.room.agentWhere(this.ref, what, matches, timeout);
  }

  /** Submits a prompt, which begins a new story. */
  async prompt(text: string): Promise<void> {
    this.promptedAt = Date.now();
    await this.submit(text);
  }

  /** Waits until the statuses since the last prompt are exactly these, so that a wrong one in between fails it. */
  async goes(...statuses: CardJson["status"][]): Promise<CardJson> {
    let story: Change[] = [];
    const look = async () => {
      const { agent, changes } = await this.room.json(["agents", "show", this.ref]);
      story = changes.filter(({ at }: Change) => Date.parse(at) >= this.promptedAt);
      const told = story.map(({ status }) => status);
      if (told.some((status, at) => status !== statuses[at]))
        throw new Error(`expected ${statuses}\n${await describe()}`);
      return told.length === statuses.length && agent;
    };
    const describe = async () =>
      [...story.map((change) => Object.values(change).join(" ")), await this.title(), await this.room.describe()].join(
        "\n",
      );
    return until(`the card to go ${statuses}`, look, { every: 60, describe });
  }

  /** Presses a key, and gives the milliseconds until the room knew of the last of these statuses. */
  async timeAfter(key: string, ...statuses: CardJson["status"][]): Promise<number> {
    const pressedAt = Date.now();
    await this.press(key);
    await this.goes(...statuses);
    return Date.now() - pressedAt;
  }
}
