import { existsSync, readFileSync } from "node:fs";
import { hookArgv } from "../../src/adapters/hook-command.ts";
import type { CardJson } from "../../src/cards/json.ts";
import { processTable } from "../../src/os/process-table.ts";
import { Sandbox } from "./sandbox.ts";
import { Terminal } from "./terminal.ts";
import { until } from "./wait.ts";

/** A sandbox with the steps of a user's story in a room. `open` starts the room; set up files before it. */
export class TestRoom extends Sandbox {
  session = "";
  /** The room's state directory. */
  state = "";

  async open(env: Record<string, string> = {}): Promise<this> {
    await this.ok(["start", "--no-attach"], { env });
    const paths = await this.json(["paths"], { env });
    this.session = paths.workspace_dir;
    this.state = paths.state_dir;
    return this;
  }

  /** Enters the room as a person would. */
  async attach(options: ConstructorParameters<typeof Terminal>[2] = {}): Promise<Terminal> {
    const terminal = new Terminal(this, [this.rimz, "attach"], options);
    await terminal.shows(/\? for help|needs? you/);
    return terminal;
  }

  /** Launches in the background, and gives the first agent once its process has reported its pid. */
  async launch(spec: string, ...args: string[]): Promise<CardJson> {
    const { agents } = await this.json(["agents", spec, "--bg", ...args]);
    return this.agentWhere(
      agents[0].id,
      "have started",
      (agent) => agent.pid !== null && (agent.kind !== "scripted" || agent.context.window !== null),
    );
  }

  async agents(): Promise<CardJson[]> {
    return (await this.json(["agents", "list", "--all"])).agents;
  }

  async agent(ref: string): Promise<CardJson> {
    return (await this.json(["agents", "show", ref])).agent;
  }

  async agentWhere(
    ref: string,
    what: string,
    matches: (agent: CardJson) => boolean,
    timeout?: number,
  ): Promise<CardJson> {
    let seen: CardJson | undefined;
    const look = async () => {
      const shown = await this.cli(["agents", "show", ref, "--json"]);
      seen = shown.exitCode === 0 ? JSON.parse(shown.stdout).agent : undefined;
      return seen && matches(seen) ? seen : undefined;
    };
    const describe = async () => `${JSON.stringify(seen)}\n${await this.describe()}`;
    return until(`${ref} to ${what}`, look, { describe, timeout, every: 40 });
  }

  reaches(ref: string, status: CardJson["status"], timeout?: number): Promise<CardJson> {
    return this.agentWhere(ref, `be ${status}`, (agent) => agent.status === status, timeout);
  }

  /** Types a line into a pane. */
  async type(pane: string | CardJson, line: string): Promise<void> {
    await this.tmux("send-keys", "-t", paneOf(pane), "-l", "--", line, ";", "send-keys", "-t", paneOf(pane), "Enter");
  }

  screen(pane: string | CardJson): Promise<string> {
    return this.tmux("capture-pane", "-p", "-J", "-t", paneOf(pane));
  }

  async shows(pane: string | CardJson, pattern: RegExp, timeout?: number): Promise<void> {
    const look = async () => pattern.test(await this.screen(pane));
    await until(`${paneOf(pane)} to show ${pattern}`, look, { timeout, describe: () => this.describe() });
  }

  async panes() {
    const format =
      "#{pane_id} #{window_id} #{m:* rimz-sidebar *,#{pane_start_command}} #{window_active} #{pane_active} #{pane_width} #{pane_left} #{pane_top}";
    return (await this.tmux("list-panes", "-s", "-t", `=${this.session}:`, "-F", format)).split("\n").map((row) => {
      const [id, tab, sidebar, tabActive, active, width, left, top] = row.split(" ");
      const flags = {
        sidebar: sidebar === "1",
        visible: tabActive === "1",
        focused: tabActive === "1" && active === "1",
      };
      return { id, tab, ...flags, width: Number(width), left: Number(left), top: Number(top) };
    });
  }

  /** The id of the current tab's sidebar. */
  async sidebar(): Promise<string> {
    return (await until("a sidebar", async () => (await this.panes()).find((pane) => pane.sidebar && pane.visible))).id;
  }

  /** The id of the room's first shell. */
  async shell(): Promise<string> {
    return (await until("a shell", async () => (await this.panes()).find((pane) => !pane.sidebar))).id;
  }

  async sidebarShows(pattern: RegExp, timeout?: number): Promise<void> {
    await this.shows(await this.sidebar(), pattern, timeout);
  }

  async focusIsOn(pane: string | CardJson): Promise<void> {
    const look = async () => (await this.panes()).some(({ id, focused }) => focused && id === paneOf(pane));
    await until(`the focus to be on ${paneOf(pane)}`, look, {
      describe: async () => JSON.stringify(await this.panes()),
    });
  }

  async tabNames(): Promise<string[]> {
    return (await this.tmux("list-windows", "-t", `=${this.session}:`, "-F", "#{window_name}")).split("\n");
  }

  /** The pids of this sandbox's room servers. */
  servers(): number[] {
    return this.processes().filter((pid) => processTable.argv(pid)[1] === "serve");
  }

  /** Runs the real hook from outside any pane, as a scripted agent that `agent` was launched as would. */
  hook(payload: string | Uint8Array, env: Record<string, string> = {}, kind = "scripted") {
    return this.run(hookArgv({ kind, route: "pane", pidVariable: "REPORTER" }), {
      stdin: payload,
      env: { RIMZ_SPOOL: `${this.state}/spool`, ...env },
    });
  }

  /** Reports facts in a scripted agent's name. */
  report(agent: CardJson, ...facts: object[]) {
    return this.hook(JSON.stringify({ session: agent.session_id, facts }), { REPORTER: String(agent.pid) });
  }

  serverLog(): string {
    return existsSync(`${this.state}/server.log`) ? readFileSync(`${this.state}/server.log`, "utf8") : "";
  }

  /** Every pane's screen and the server's log, for the message of a wait that timed out. */
  async describe(): Promise<string> {
    const panes = await this.panes().catch(() => []);
    const shown = panes.filter((pane) => !pane.sidebar || pane.visible).slice(0, 8);
    const screens = await Promise.all(
      shown.map(async ({ id }) => `--- ${id}\n${(await this.screen(id).catch(String)).replace(/\s*\n\s*\n/g, "\n")}`),
    );
    return `${screens.join("\n")}\n--- server.log\n${this.serverLog()}`;
  }
}

export function paneOf(pane: string | CardJson): string {
  return typeof pane === "string" ? pane : (pane.placement.pane ?? "").replace("tmux:", "");
}
