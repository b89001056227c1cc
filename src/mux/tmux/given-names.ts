import type { TabName } from "../multiplexer.ts";
import type { ControlClient } from "./control.ts";

const VARIABLE = "RIMZ_TAB_";

/**
 * The names that we gave to tabs, which a later server must be able to tell from the user's.
 * They are kept in hidden variables of the session, because setting any option makes tmux redraw every client whole.
 */
export class GivenNames {
  private constructor(
    private readonly client: ControlClient,
    private readonly session: string,
    readonly byTab: Map<string, TabName>,
  ) {}

  static async load(client: ControlClient, session: string): Promise<GivenNames> {
    const variables = await client.send("show-environment", "-h", "-t", session);
    const entries = variables
      .filter((line) => line.startsWith(VARIABLE))
      .map((line): [string, TabName] => {
        const [tab = "", name = ""] = line.slice(VARIABLE.length).split("=");
        return [tab, JSON.parse(decodeURIComponent(name))];
      });
    return new GivenNames(client, session, new Map(entries));
  }

  async set(tab: string, name: TabName | undefined): Promise<void> {
    if (name) this.byTab.set(tab, name);
    else this.byTab.delete(tab);
    const value = name ? [encodeURIComponent(JSON.stringify(name))] : [];
    await this.client.send("set-environment", name ? "-h" : "-hu", "-t", this.session, `${VARIABLE}${tab}`, ...value);
  }
}
