import { plural } from "../../term/format.ts";
import type { Output } from "../output.ts";

interface Driven {
  instance: string;
  members: { handle: string; error: string | null; note?: string | undefined }[];
}

/** What became of each member. Any failure makes the exit code 1, and false. */
export function printMembers(done: string, { instance, members }: Driven, out: Output): boolean {
  const fine = members.filter(({ error }) => error === null).length;
  out.print([
    `${done} ${instance} (${fine < members.length ? `${fine} of ` : ""}${plural(members.length, "member")})`,
    ...members.map(({ handle, error, note }) =>
      error === null ? `  ${done} ${handle}${note ? `, ${note}` : ""}` : `  error ${handle}: ${error}`,
    ),
  ]);
  if (fine < members.length) process.exitCode = 1;
  return fine === members.length;
}
