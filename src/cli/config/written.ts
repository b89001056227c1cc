import type { Written } from "../../config/init.ts";
import { type Env, tilde } from "../../os/paths.ts";

export function writtenLine(verb: string, { file, backup }: Written, env: Env): string {
  return `${verb} ${tilde(file, env)}${backup ? `  (the old one is ${tilde(backup, env)})` : ""}`;
}
