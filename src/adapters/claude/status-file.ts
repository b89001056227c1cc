import { join } from "node:path";
import * as v from "valibot";
import type { Adapter } from "../adapter.ts";
import type { Level } from "../events.ts";
import { lenient, text } from "../payload.ts";
import { claudeHome } from "./reporting.ts";

const Content = v.object({
  status: v.string(),
  waitingFor: text,
  statusUpdatedAt: v.number(),
  sessionId: lenient(v.pipe(v.string(), v.uuid())),
  cwd: text,
  pid: lenient(v.number()),
  name: text,
  jobId: text,
  parkedJobId: text,
});

// `shell` is a finished turn whose background command still runs.
const LEVELS: Record<string, Level> = { idle: "rest", busy: "busy", shell: "busy", waiting: "waiting" };

export const statusFile: NonNullable<Adapter["statusFile"]> = {
  directory: (env) => join(claudeHome(env), "sessions"),
  name: (pid) => `${pid}.json`,
  read(content, directory) {
    const parsed = v.safeParse(Content, content);
    if (!parsed.success) return undefined;
    const {
      status,
      waitingFor,
      statusUpdatedAt,
      sessionId: session,
      cwd,
      pid,
      name = "",
      jobId,
      parkedJobId,
    } = parsed.output;
    return {
      level: waitingFor === "dialog open" ? "dialog" : LEVELS[status],
      reason: waitingFor,
      at: statusUpdatedAt,
      conversation: session && cwd ? { session, transcript: transcriptPath(directory, cwd, session) } : undefined,
      movedTo: parkedJobId,
      job: jobId && pid ? { id: jobId, pid, label: name === jobId ? "" : name } : undefined,
    };
  },
};

function transcriptPath(statusDirectory: string, cwd: string, session: string): string {
  return join(statusDirectory, "../projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${session}.jsonl`);
}
