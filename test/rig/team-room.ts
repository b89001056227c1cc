import { Database } from "bun:sqlite";
import type { CardJson } from "../../src/cards/json.ts";
import { TestRoom } from "./room.ts";

export const DUO = `
[profiles.actor]
agent = "scripted"

[agents.teams.duo]
leader = "lead"
stages = ["Plan", "Build", "Check"]

[[agents.teams.duo.roles]]
role = "lead"
profile = "actor"
owns = ["Plan", "Check"]
flip-compact = "50k"

[[agents.teams.duo.roles]]
role = "coder"
profile = "actor"
owns = ["Build"]
`;

/** A room that knows `duo`, a team of two scripted agents. */
export class TeamRoom extends TestRoom {
  constructor() {
    super();
    this.write(".rimz/agents.toml", DUO);
  }

  /** Launches it into a worktree of this name, and waits for both members. */
  async duo(lane: string, { prompt = "", by = undefined as CardJson | undefined, flags = [] as string[] } = {}) {
    await this.ok(["teams", "duo", "-w", lane, "--bg", ...(prompt ? [prompt] : []), ...flags], by && as(by));
    const ready = (role: string) => this.agentWhere(`@${role}#${lane}`, "start", ({ context }) => !!context.window);
    const [lead, coder] = [await ready("lead"), await ready("coder")];
    const path = lead.placement.worktree;
    return { lead, coder, path, board: `${path}/blackboard.md`, name: `duo#${lane}` };
  }

  /** The payloads of a cohort's `team.stage` signals. */
  signals(instance: string): Record<string, string>[] {
    using db = new Database(`${this.state}/room.db`, { readonly: true });
    const rows = db.query("SELECT payload FROM signals WHERE payload ->> 'instance' = ? ORDER BY id").values(instance);
    return rows.map(([payload]) => JSON.parse(payload as string));
  }

  /** The texts of the messages of one type that RimZ has stored for an agent. */
  notices({ id }: CardJson, type = "STAGE"): string[] {
    using db = new Database(`${this.state}/room.db`, { readonly: true });
    const sql = `SELECT text FROM messages JOIN message_texts USING (id)
                 WHERE agent = ? AND record ->> '$.sender.type' = ? ORDER BY seq`;
    return db.query(sql).values(id, type).flat() as string[];
  }
}

/** Runs a command as an agent would, from its own directory. */
export function as({ id, placement }: CardJson) {
  return { cwd: placement.cwd, env: { RIMZ_AGENT_ID: id } };
}
