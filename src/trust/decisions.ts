import type { Env } from "../os/paths.ts";
import { type Project, surfaceOf } from "./project.ts";
import { declines, grants } from "./records.ts";

/** Grants this very reading, so that a change made since it was shown is stale and never trusted unseen. */
export function grantProject(project: Project, env: Env): Project {
  const { state, root, hash, text } = project;
  if (hash === undefined || state === "trusted") return project;
  const grant = { hash, grantedAt: new Date().toISOString(), text, prompts: [...surfaceOf(project).prompts] };
  grants.write(root, env, grant);
  return { ...project, state: "trusted", grant };
}

/** It reads no config, so that a broken one cannot keep its grant. */
export function revokeProject(root: string, env: Env): void {
  grants.write(root, env, undefined);
}

/** Whether a new room should offer a grant. A stale one is never offered: its diff deserves more than a keypress. */
export function awaitsOffer({ state, root, data, hash }: Project, env: Env): boolean {
  return state === "untrusted" && Object.keys(data).length > 0 && declines.read(root, env)?.hash !== hash;
}

export function declineProject({ root, hash }: Project, env: Env): void {
  declines.write(root, env, { hash, kinds: declinedKinds(root, env) });
}

export function declinedKinds(root: string, env: Env): string[] {
  return declines.read(root, env)?.kinds ?? [];
}

export function declineKinds(root: string, kinds: readonly string[], env: Env): void {
  const earlier = declines.read(root, env);
  declines.write(root, env, { ...earlier, kinds: [...new Set([...(earlier?.kinds ?? []), ...kinds])] });
}

export function forgetDeclines(root: string, env: Env): void {
  declines.write(root, env, undefined);
}
