import type { Adapter } from "./adapter.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { scripted } from "./scripted/adapter.ts";

export const adapters: readonly Adapter[] = [claude, codex, scripted];

export function adapterFor(kind: string): Adapter | undefined {
  return adapters.find((adapter) => adapter.kind === kind);
}
