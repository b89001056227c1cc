import { join } from "node:path";
import * as v from "valibot";
import type { Adapter } from "../adapter.ts";
import type { Level } from "../events.ts";
import { text } from "../payload.ts";
import { claudeHome } from "./reporting.ts";

const Content = v.object({ status: v.string(), waitingFor: text, statusUpdatedAt: v.number() });

// `shell` is a finished turn whose background command still runs.
const LEVELS: Record<string, Level> = { idle: "rest", busy: "busy", shell: "busy", waiting: "waiting" };

export const statusFile: NonNullable<Adapter["statusFile"]> = {
  directory: (env) => join(claudeHome(env), "sessions"),
  name: (pid) => `${pid}.json`,
  read(content) {
    const parsed = v.safeParse(Content, content);
    if (!parsed.success) return undefined;
    const { status, waitingFor, statusUpdatedAt } = parsed.output;
    return { level: waitingFor === "dialog open" ? "dialog" : LEVELS[status], reason: waitingFor, at: statusUpdatedAt };
  },
};
