import { readFileSync } from "node:fs";
import type { CardJson } from "../../src/cards/json.ts";
import { define, markdown } from "./definitions.ts";
import { TestRepository } from "./repository.ts";

const team = (roles: string) =>
  markdown(`leader: lead\nlayout: dev,lead\nstages: [Plan, Build]\nroles:\n${roles}`, "Plan, then build.");
const ROLES = "  - {agent: hand, role: lead, owns: [Plan], model: big}\n  - {agent: hand, role: dev, owns: [Build]}";

/** A room with the profile `hand`, and the teams `duo` and `rival` of two scripted agents each. */
export class LaunchRoom extends TestRepository {
  constructor() {
    super();
    define(this, {
      "agents/hand.md": markdown("agent: scripted\nmodel: small"),
      "teams/duo.md": team(ROLES),
      "teams/rival.md": team(ROLES),
    });
  }

  /** A live agent, once it has a conversation. */
  ready(ref: string): Promise<CardJson> {
    return this.agentWhere(
      ref,
      "be ready",
      (it) => it.status !== "ended" && it.pid !== null && it.context.window !== null,
    );
  }

  /** What the agent's process was started with. */
  startOf({ pid }: CardJson): { argv: string[]; env: string[] } {
    const read = (name: string): string[] => readFileSync(`/proc/${pid}/${name}`, "utf8").split("\0");
    return { argv: read("cmdline"), env: read("environ") };
  }
}
