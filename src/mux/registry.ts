import { UserError } from "../os/errors.ts";
import type { Multiplexer } from "./multiplexer.ts";
import { tmux } from "./tmux/tmux.ts";

/** The multiplexer of that name, or the default one. */
export function multiplexer(name: string | undefined): Multiplexer {
  if (name === undefined || name === tmux.name) return tmux;
  throw new UserError("failed", `this version of RimZ cannot open a room in ${name}`, {
    fix: "use tmux: pass --tmux, or run `rimz config set mux.default tmux`",
  });
}
