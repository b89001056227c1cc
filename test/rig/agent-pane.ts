import type { Sandbox } from "./sandbox.ts";
import { until } from "./wait.ts";

/** A tmux pane, as the person in front of it sees and types. */
export class AgentPane {
  constructor(
    private readonly sandbox: Sandbox,
    readonly id: string,
  ) {}

  /** Runs a shell command line in a tmux session of its own, outside any room. */
  static async open(sandbox: Sandbox, command: string): Promise<AgentPane> {
    const id = await sandbox.tmux("new-session", "-dPF", "#{pane_id}", "-x", "140", "-y", "50", command);
    return new AgentPane(sandbox, id);
  }

  screen(): Promise<string> {
    return this.sandbox.tmux("capture-pane", "-p", "-t", this.id);
  }

  title(): Promise<string> {
    return this.sandbox.tmux("display-message", "-p", "-t", this.id, "#{pane_title}");
  }

  async shows(pattern: RegExp): Promise<void> {
    await until(`${pattern} in ${this.id}`, async () => pattern.test(await this.screen()), {
      timeout: 40_000,
      every: 50,
      describe: () => this.screen(),
    });
  }

  async press(...keys: string[]): Promise<void> {
    await this.sandbox.tmux("send-keys", "-t", this.id, ...keys);
  }

  /** Picks a dialog's option. An agent ignores a key that comes just after the dialog has opened. */
  async choose(option: RegExp): Promise<void> {
    const line = new RegExp(`^[ ❯›]*(\\d)\\. ${option.source}`, "m");
    await this.shows(line);
    const key = line.exec(await this.screen())[1];
    const isGone = async () => !line.test(await this.screen());
    const taken = async () => {
      await this.press(key);
      return until("the dialog to close", isGone, { timeout: 1500 }).catch(() => false);
    };
    await until(`the dialog to take ${option}`, taken, { describe: () => this.screen() });
  }

  /** Pastes a prompt and submits it, once the composer is drawn: both CLIs lose an Enter that comes earlier. */
  async submit(text: string): Promise<void> {
    await this.shows(/^[❯›](?!\s*\d\.)/m);
    await this.sandbox.tmux("set-buffer", "-b", this.id, "--", text);
    await this.sandbox.tmux("paste-buffer", "-prd", "-b", this.id, "-t", this.id);
    await this.press("Enter");
  }
}
