import * as v from "valibot";
import type { Directory } from "../fleet/directory.ts";
import type { Settings } from "../room/settings.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Waits } from "../rpc/waits.ts";
import type { Runs } from "../runs/runs.ts";
import { SCOPES } from "./entry.ts";
import { type EntryJson, entryJson, namer } from "./json.ts";
import { Log } from "./log.ts";
import { Recorder, type Sources } from "./recorder.ts";
import { search } from "./search.ts";
import { SearchIndex } from "./search-index.ts";
import { MOST_SCOPES, viewOf } from "./view.ts";
import { termsOf } from "./words.ts";

interface Parts extends Sources {
  runs: Runs;
  directory: Directory;
  settings: Settings;
  waits: Waits;
}

/** `passage` is where a search matched. A long text is only begun, and `transcript.text` goes on from `rest`. */
export type Shown = EntryJson & { passage?: string | undefined; rest?: number | undefined };

/** Newest first. The next page is what comes before `next`. */
interface Page {
  entries: Shown[];
  next: number | undefined;
}

/** About the most that one answer holds: a longer read is many calls, with other work between. */
const PAGE = { entries: 50, length: 64 << 10 };

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const text = v.optional(v.string());
const Wanted = v.object({
  search: v.optional(v.pipe(v.string(), v.maxLength(1000))),
  /** With the quiet entries, and with the whole text of what a search finds. */
  whole: v.boolean(),
  /** Zero for all. */
  limit: count,
});
/** A target once it is resolved, so that later calls mean the same agent whatever has become of its handle. */
const Span = v.object({ scopes: v.pipe(v.array(v.string()), v.maxLength(MOST_SCOPES)), after: count });

export function transcriptServices(parts: Parts) {
  const { store, waits, settings } = parts;
  const log = new Log(store);
  const index = new SearchIndex(store, log);
  new Recorder(parts, log);

  function present(found: { id: number; passage?: string }[], caller: Caller, withText = true): Shown[] {
    const nameOf = namer(parts, caller);
    const entries: Shown[] = [];
    let length = 0;
    for (const { id, passage } of found) {
      if (length > PAGE.length) break;
      const { pieces, rest } = withText ? log.textOf(id) : { pieces: [], rest: undefined };
      const text = pieces.join("");
      length += text.length + (passage?.length ?? 0);
      entries.push({ ...entryJson(log.get(id), text, nameOf), passage, rest });
    }
    return entries;
  }

  async function page(
    wanted: v.InferOutput<typeof Wanted> & v.InferOutput<typeof Span> & { before: number },
    caller: Caller,
  ): Promise<Page> {
    const { scopes, after, before, whole } = wanted;
    const terms = termsOf(wanted.search ?? "");
    const lists = log.listsOf(scopes, whole || terms.length > 0);
    const limit = Math.min(wanted.limit || Infinity, PAGE.entries);
    // One more tells whether there are any beyond.
    const found =
      terms.length > 0
        ? await search({ log, index }, terms, { lists, before, limit: limit + 1 })
        : log.range(lists, after, before, limit + 1, "newest").map((id) => ({ id }));
    const entries = present(found.slice(0, limit), caller, whole || terms.length === 0);
    return { entries, next: found.length > entries.length ? entries.at(-1)?.id : undefined };
  }

  const confined = { confined: true };
  const methods = {
    "transcript.open": method(
      v.object({ ...Wanted.entries, target: text, lane: text, all: v.boolean() }),
      async (request, { caller }) => {
        const isSearch = request.search !== undefined;
        const { scopes, since, lane, agent } = viewOf({ ...parts, log }, { ...request, isSearch }, caller);
        const { last } = log;
        const after = request.all || isSearch ? 0 : log.lastBefore(since);
        return {
          ...{ scopes, after, last, lane, zone: settings.config.timezone },
          focus: agent && namer(parts, caller)({ origin: "agent", id: agent.id }),
          archived: log.countUpTo(log.listsOf(scopes, request.whole), after),
          first: await page({ ...request, scopes, after, before: last + 1 }, caller),
        };
      },
      confined,
    ),

    "transcript.earlier": method(
      v.object({ ...Wanted.entries, ...Span.entries, before: count }),
      (request, { caller }) => page(request, caller),
      confined,
    ),

    "transcript.text": method(v.object({ id: count, from: count }), ({ id, from }) => log.textOf(id, from), confined),

    /** Blocks until there are entries after the cursor, and gives them oldest first. */
    "transcript.follow": method(
      v.object({ ...Span.entries, whole: v.boolean() }),
      ({ scopes, after, whole }, { caller }) =>
        waits.until(() => {
          const ids = log.range(log.listsOf(scopes, whole), after, log.last + 1, PAGE.entries, "oldest");
          const found = ids.map((id) => ({ id }));
          return ids.length > 0 ? present(found, caller) : undefined;
        }),
      confined,
    ),
  };

  return {
    methods,
    /** An agent's last entries as a person would read them, oldest first. Long texts are cut, and make them fewer. */
    recent(agent: string, most: number, caller: Caller): EntryJson[] {
      const ids = log.range(log.listsOf([SCOPES.agent(agent)], false), 0, log.last + 1, most, "newest");
      const found = ids.map((id) => ({ id }));
      return present(found, caller)
        .map(({ rest, ...entry }) => (rest === undefined ? entry : { ...entry, text: `${entry.text}…` }))
        .reverse();
    },
    start: (): void => index.schedule(),
    close: (): void => index.stop(),
  };
}
