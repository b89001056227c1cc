import type { TitleReading } from "../adapter.ts";
import type { Level } from "../events.ts";

// Codex cuts the thread's id to 29 characters.
const THREAD = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{5,12}/;

/** Reads `⠙ Working | 01a2d7ad-0f38-7842-ae37-9d33b... | project`. Any other title gives no level. */
export function readTitle(title: string): TitleReading {
  const session = THREAD.exec(title)?.[0];
  return { level: levelOf(title, session !== undefined), session };
}

function levelOf(title: string, hasThread: boolean): Level | undefined {
  // Without the thread this is a title of the user's own design, in which no spinner need not mean rest.
  if (!hasThread) return undefined;
  if (/\[ [!.] \] Action Required/.test(title)) return "waiting";
  const items = title
    .replace(/[\u2800-\u28ff] /g, "| ")
    .split("|")
    .map((item) => item.trim());
  if (items.includes("Ready") || items.includes("Starting")) return "ready";
  return /[\u2800-\u28ff]/.test(title) || items.includes("Working") ? "busy" : undefined;
}
