import coder from "./bundles/agents/coder.md" with { type: "text" };
import planner from "./bundles/agents/planner.md" with { type: "text" };
import reviewer from "./bundles/agents/reviewer.md" with { type: "text" };
import consensus from "./bundles/teams/consensus.md" with { type: "text" };
import forge from "./bundles/teams/forge.md" with { type: "text" };
import peer from "./bundles/teams/peer.md" with { type: "text" };
import spot from "./bundles/teams/spot.md" with { type: "text" };
import { BUILT_IN, type Declaration, markdownDeclaration } from "./declaration.ts";

/** The working rules in the prompt of every member of a team with stages. */
export const CONSENSUS = consensus.trim();

/** The definitions that ship with RimZ, as they would lie in a home. */
export const SHIPPED = { agents: { planner, coder, reviewer }, teams: { forge, spot, peer } };

export const BUILT_IN_DECLARATIONS: readonly Declaration[] = (["agents", "teams"] as const).flatMap((section) =>
  Object.entries(SHIPPED[section]).map(([name, text]) => markdownDeclaration(section, name, BUILT_IN, text)),
);
