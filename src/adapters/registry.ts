import type { Adapter } from "./adapter.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";

export const adapters: readonly Adapter[] = [claude, codex];

export function adapterFor(kind: string): Adapter | undefined {
  return adapters.find((adapter) => adapter.kind === kind);
}
