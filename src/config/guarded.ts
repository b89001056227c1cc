import type { KeyName } from "./keys.ts";

type GuardedKind = "a cap" | "an isolation setting" | "a web setting" | "a handler" | "a grant of trust";

/** The keys that limit agents or run things for the user, and so are not an agent's to change. */
const GUARDED: Partial<Record<KeyName, GuardedKind>> = {
  "agents.max-chain-length": "a cap",
  "agents.isolation": "an isolation setting",
};

export function guardedKind(name: string): GuardedKind | undefined {
  return Object.hasOwn(GUARDED, name) ? GUARDED[name as KeyName] : undefined;
}
