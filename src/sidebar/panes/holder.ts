import { join } from "node:path";
import { SIDEBAR_MARK } from "../../mux/multiplexer.ts";

// The title tells the server that the FIFO is there. `cat` keeps the shell's pid, which the FIFO is named after.
const HOLDER = `[ -p "$1/$$" ] || mkfifo -m 600 "$1/$$"; stty raw -echo; printf '\\033]2;rimz\\007'; exec cat 1<>"$1/$$"`;

/** All that runs in a sidebar's pane: it passes keys on, and the server paints the pane from outside. */
export function holderArgv(directory: string): string[] {
  return ["/bin/sh", "-c", HOLDER, SIDEBAR_MARK, directory];
}

export function fifoPath(directory: string, holderPid: number): string {
  return join(directory, String(holderPid));
}
