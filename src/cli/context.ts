import type { Env } from "../os/paths.ts";
import { choice, toggle, valued } from "./command.ts";
import type { Output } from "./output.ts";

export const globalFlags = {
  root: valued("PATH", "Act on the room of this directory"),
  mux: choice("NAME", ["tmux", "zellij"], "Multiplexer to use", { excludes: ["tmux", "zellij"] }),
  tmux: toggle("Same as --mux tmux", { excludes: ["zellij"] }),
  zellij: toggle("Same as --mux zellij"),
  color: choice("WHEN", ["auto", "always", "never"], "When to colour the output"),
};

/** What every command is given beside its own arguments. */
export interface Context {
  env: Env;
  cwd: string;
  out: Output;
  /** `--root`, made absolute. */
  root: string | undefined;
  /** The multiplexer that a flag asked for. */
  mux: string | undefined;
  /** `--color`. */
  color: string | undefined;
  /** The words after `--`. */
  passthrough: string[];
  /** Whether a person can be asked: standard input and output are both terminals. */
  interactive: boolean;
}
