import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { type Addressee, addressesOf, matchAddress, resolveAddress } from "../../src/fleet/address.ts";
import { nounOf, petName } from "../../src/fleet/pet-names.ts";
import { inheritedLane } from "../../src/fleet/places.ts";

const agents: Addressee[] = [
  { id: "a", kind: "claude", ordinal: 1, petName: "calm-heron", role: "Coder", lane: "main", pane: "tmux:%7" },
  { id: "b", kind: "claude", ordinal: 2, petName: "bold-otter", name: "scribe", lane: "main", session: "3fa91c" },
  { id: "c", kind: "codex", ordinal: 1, petName: "keen-fox", role: "coder", lane: "tax" },
];

test.each([
  ["@coder", "main", "a"],
  ["@coder", undefined, "ac"],
  ["@CODER#tax", "main", "c"],
  ["scribe", undefined, "b"],
  ["@scribe", "tax", ""],
  ["@claude", undefined, "ab"],
  ["@claude-2", undefined, "b"],
  ["@calm-heron", undefined, "a"],
  ["@otter", undefined, "b"],
  ["@3fa9", undefined, "b"],
  ["@3fa", undefined, ""],
  ["@all", "main", "ab"],
  ["@me", "main", "c"],
  ["tmux:%7", "tax", "a"],
  ["b", "tax", "b"],
  ["@", undefined, ""],
])("%p from lane %p names %p", (address, lane, ids) => {
  expect(matchAddress(agents, address, { lane, me: "c" }).map(({ id }) => id)).toEqual([...ids]);
});

test.each([
  ["@coder", undefined, "@coder matches 2 agents", "pick one of @Coder#main, @coder#tax"],
  ["@scribe", "tax", "no agent answers to @scribe in #tax", "it is in another lane: @scribe#main"],
  ["@nobody", "main", "no agent answers to @nobody in #main", "live agents: @Coder, @scribe, @coder#tax"],
])("%p from lane %p fails with a way on", (address, lane, message, fix) => {
  expect(() => resolveAddress(agents, address, { lane, me: undefined })).toThrow(
    expect.objectContaining({ message, fix }),
  );
});

test("a printed handle resolves back to its agent, from any lane", async () => {
  const pets = ["calm-heron", "bold-heron", "keen-fox", "warm-owl", "snug-elk", "tidy-yak"];
  const lane = fc.constantFrom("main", "tax", "Tax", "my app.v2", "a#b", "x:y");
  const word = fc.option(fc.constantFrom("coder", "Coder", "heron", "calm-heron", "keen-fox"), { nil: undefined });
  const agent = fc.record({ kind: fc.constantFrom("claude", "codex"), lane, role: word, name: word });
  const property = fc.property(fc.array(agent, { maxLength: 6 }), fc.option(lane, { nil: undefined }), (some, from) => {
    const fleet = some.map((one, at) => ({ ...one, id: `agent_${at}`, ordinal: at + 1, petName: pets[at] }));
    const handles = addressesOf(fleet, from);
    for (const one of fleet) {
      expect(matchAddress(fleet, handles.get(one.id) ?? "", { lane: from, me: undefined })).toEqual([one]);
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 1000 });
});

test("pet names keep their nouns apart while they can, and never run out", () => {
  const names = new Set<string>();
  const nouns = new Set<string>();
  for (let count = 1; count <= 5000; count++) {
    const name = petName((taken) => names.has(taken), nouns);
    names.add(name);
    nouns.add(nounOf(name));
    if (count === 60) expect(nouns.size).toBe(60);
  }
  expect(names.size).toBe(5000);
});

test("an inherited lane is a channel, unless a directory gave it its name", () => {
  expect(inheritedLane({}, "/src", [])).toEqual({});
  expect(inheritedLane({ RIMZ_CHANNEL: "tax" }, "/src", [])).toEqual({ lane: "tax", channel: true });
  expect(inheritedLane({ RIMZ_CHANNEL: "docs" }, "/src/docs", [])).toEqual({ lane: "docs", channel: false });
  expect(inheritedLane({ RIMZ_CHANNEL: "docs" }, "/src", [{ lane: "docs", channel: false }]).channel).toBe(false);
});
