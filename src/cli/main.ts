import { CommanderError } from "commander";
import { errorCode, errorMessage, UserError } from "../os/errors.ts";
import type { Env } from "../os/paths.ts";
import { commands } from "./commands.ts";
import { Output } from "./output.ts";
import { runProgram } from "./program.ts";

function report(error: unknown): number {
  // The parser has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const out = new Output({ env: process.env });
  if (error instanceof UserError) {
    out.error(error.message, error.fix);
    return error.exitCode;
  }
  if (["EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "")) {
    out.error(errorMessage(error), "check that path's permissions, and the free space on its disk");
  } else {
    out.error(
      error instanceof Error ? (error.stack ?? error.message) : String(error),
      "this is a bug in RimZ: please report it",
    );
  }
  return 1;
}

async function main(argv: string[], { COMPLETE: shell }: Env): Promise<void> {
  // With a command on the line, the variable is meant for some other program.
  if (!shell || shell === "0" || (argv.length > 0 && argv[0] !== "--")) return runProgram(commands, argv);
  const { complete } = await import("./completion/complete.ts");
  return complete(commands, shell, argv, process.env);
}

main(process.argv.slice(2), process.env).catch((error: unknown) => process.exit(report(error)));
