import { UserError } from "../../os/errors.ts";
import { shellLine } from "../../os/shell.ts";
import { plural } from "../../term/format.ts";
import type { Shown } from "../../transcript/services.ts";
import { defineCommand, json, optional, toggle, valued } from "../command.ts";
import { type Client, connect } from "../connect.ts";
import { parseCount } from "./count.ts";
import { Conversation, inThreads } from "./format.ts";

const DEFAULT_ENTRIES = 20;
const MAX_SEARCH_LENGTH = 1000;

export const command = defineCommand({
  summary: "Print the prompts, replies and asks of a lane or an agent",
  details:
    "The room keeps them for good, also when their agents have ended. " +
    "A search finds the entries that hold every word of TEXT, whatever their case and accents, in all of that history.",
  args: { target: optional("'#lane', @all, or an agent's address, session id or run id (default: the current lane)") },
  flags: {
    worktree: valued("LANE", "The lane, for a TARGET that names none", { short: "w" }),
    last: valued("N", "The last N entries, or all with 0 (default: 20, and all in JSON)", { short: "n" }),
    follow: toggle("Go on printing entries as they come", { short: "f", excludes: ["all", "search"] }),
    all: toggle("Also what is older than the live agents, or than 30 days"),
    flat: toggle("In order of arrival, with no threads"),
    search: valued("TEXT", "Only the entries that hold these words (default TARGET: the whole room)"),
    json,
  },
  examples: ["rimz transcript @coder -n 50", "rimz transcript '#feat-a' -f", 'rimz transcript --search "token expiry"'],
  async run({ target, worktree, last, follow, all, flat, search }, context) {
    const { out } = context;
    const whole = out.isJson;
    const limit = last === undefined ? (whole ? 0 : DEFAULT_ENTRIES) : parseCount(last, "-n");
    if (search !== undefined && (search.trim() === "" || search.length > MAX_SEARCH_LENGTH)) {
      throw new UserError("usage", `--search takes 1 to ${MAX_SEARCH_LENGTH} characters`, {
        fix: 'as in --search "token expiry"',
      });
    }

    const client = connect(context);
    const view = await client
      .call("transcript.open", { target, lane: worktree, all, search, whole, limit })
      .catch((error: unknown) => {
        if (!(error instanceof UserError) || search !== undefined || !/^[^@#]/.test(target ?? "")) throw error;
        const fix = `to look for it as text, run \`rimz transcript --search ${shellLine([target ?? ""])}\`; otherwise ${error.fix}`;
        throw new UserError(error.kind, error.message, { fix });
      });
    const { scopes, after, archived } = view;
    let { entries, next } = view.first;
    while (next !== undefined && entries.length !== limit) {
      const wanted = { scopes, after, search, whole, before: next, limit: limit && limit - entries.length };
      const page = await client.call("transcript.earlier", wanted);
      entries.push(...page.entries);
      next = page.next;
    }
    entries = await withWholeTexts(client, entries.reverse());

    const conversation = new Conversation({ flat, zone: view.zone });
    const hits = search === undefined ? undefined : (await import("./hits.ts")).hitsOf(entries, search, view.zone);
    if (whole && follow) for (const entry of entries) out.jsonLine(entry);
    else if (whole) {
      const heading = { channel: view.lane, focus: view.focus };
      out.json({ ...heading, entries: hits?.json() ?? entries, archived_count: archived || undefined });
    } else {
      if (archived > 0) out.note(`${plural(archived, "archived entry", "archived entries")} left out: see --all`);
      if (hits && next !== undefined) out.note(`These are the last ${limit} matches: see more with -n`);
      if (entries.length === 0 && !follow) out.note(hits ? "No entry matches." : "Nothing has been said yet.");
      out.print(hits?.lines() ?? conversation.lines(flat ? entries : inThreads(entries)));
    }

    for (let cursor = view.last; follow; cursor = entries.at(-1)?.id ?? cursor) {
      entries = await withWholeTexts(client, await client.wait("transcript.follow", { scopes, whole, after: cursor }));
      if (whole) for (const entry of entries) out.jsonLine(entry);
      else out.print(conversation.lines(entries));
    }
  },
});

async function withWholeTexts(client: Client, entries: Shown[]): Promise<Shown[]> {
  for (const entry of entries) {
    while (entry.rest !== undefined) {
      const { pieces, rest } = await client.call("transcript.text", { id: entry.id, from: entry.rest });
      entry.text += pieces.join("");
      entry.rest = rest;
    }
  }
  return entries;
}
