import { basename } from "node:path";
import { UserError } from "../../os/errors.ts";
import type { Env } from "../../os/paths.ts";
import type { Group } from "../command.ts";
import { Output } from "../output.ts";
import { SHELLS } from "./shells.ts";
import { suggest } from "./suggest.ts";

/** Whatever hangs, such as a stopped tmux, the shell gets its prompt back. */
const GIVE_UP_MS = 2000;

/** With no words it prints the shell's script, and after `--` it answers that script: a line of kind, then candidates. */
export async function complete(root: Group, named: string, argv: string[], env: Env): Promise<void> {
  const shell = Object.hasOwn(SHELLS, basename(named)) ? SHELLS[basename(named)] : undefined;
  if (!shell) {
    throw new UserError("usage", `COMPLETE names ${named}, for which RimZ has no completion`, {
      fix: `set it to one of ${Object.keys(SHELLS).join(", ")}; or unset it to open the room`,
    });
  }
  const out = new Output({ env });
  if (argv.length === 0) return out.print(shell.script.trimEnd());
  setTimeout(() => process.exit(0), GIVE_UP_MS);
  try {
    const { words, write } = shell.read(argv.slice(1));
    const suggestion = await suggest(root, words, { env, cwd: process.cwd() });
    out.print(typeof suggestion === "string" ? suggestion : ["words", ...suggestion.map(write)]);
  } finally {
    // An error would land in the middle of the line being typed, and a call left open would keep the shell waiting.
    process.exit(0);
  }
}
