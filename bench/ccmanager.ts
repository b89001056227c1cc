import { constants, existsSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT, type Sandbox } from "../test/rig/sandbox.ts";
import { Terminal } from "../test/rig/terminal.ts";
import { until } from "../test/rig/wait.ts";
import { LARGE } from "./agents.ts";

export const CCMANAGER = join(CHECKOUT, "bench/peers/node_modules/@kodaikabasawa/ccmanager-linux-x64/bin/ccmanager");

// ccmanager judges an agent by its screen. This one redraws on each word from a FIFO beside its worktree.
const STAND_IN = `#!/bin/sh
mkfifo "$PWD.fifo" && exec 3<>"$PWD.fifo"
word=work
while :; do
  case $word in
  work) printf '\\033[H\\033[2J✽ Thinking… (esc to interrupt)\\n' ;;
  ask) printf '\\033[H\\033[2JDo you want to proceed?\\n❯ 1. Yes\\n  2. No\\n' ;;
  esac
  read -r word <&3
done
`;

/** ccmanager at its list of sessions, each a working stand-in in a worktree of its own. */
export async function openCcmanager(sandbox: Sandbox, count: number) {
  sandbox.write(join(sandbox.bin, "claude"), STAND_IN, 0o755);
  const names = Array.from({ length: count }, (_, index) => `tree${String(index).padStart(2, "0")}`);
  for (const name of names) await sandbox.run(["git", "worktree", "add", "-b", name, join(sandbox.home, name)]);

  const terminal = new Terminal(sandbox, [CCMANAGER], LARGE);
  const selected = () => terminal.lines().find((line) => line.startsWith("❯")) ?? "";
  const describe = () => terminal.screen();
  const fifos: number[] = [];
  for (const name of names) {
    await terminal.shows(new RegExp(name));
    while (!selected().includes(name)) {
      const before = selected().slice(0, 16);
      // A key is lost if it comes before the list listens.
      const moved = async () => {
        if (selected().slice(0, 16) !== before) return true;
        terminal.type("\x1b[B");
        const look = () => selected().slice(0, 16) !== before;
        return until("a move", look, { timeout: 1000, every: 2 }).catch(() => false);
      };
      await until(`ccmanager to select ${name}`, moved, { describe });
    }
    terminal.type("\r");
    const fifo = join(sandbox.home, `${name}.fifo`);
    await until(fifo, () => existsSync(fifo), { describe });
    const fd = openSync(fifo, constants.O_WRONLY);
    fifos.push(fd);
    // ccmanager clears the screen as it opens a session, which can be after the first drawing.
    const drawn = () => terminal.screen().includes("esc to interrupt") || !writeSync(fd, "work\n");
    await until(`${name} to be drawn`, drawn, { describe });
    terminal.type("\x05");
  }
  const allBusy = () =>
    until(`ccmanager to show ${count} busy sessions`, () => terminal.screen().match(/\[● Busy/g)?.length === count, {
      describe,
    });
  await allBusy();
  return { terminal, allBusy, tell: (index: number, word: "work" | "ask") => writeSync(fifos[index], `${word}\n`) };
}
