import { expect, test } from "bun:test";
import { type Agent, type Arrival, newAgent } from "../../src/fleet/agent.ts";
import { lastOccupants } from "../../src/launch/lanes.ts";

/** An agent that ran from `from` until `to`, or still does. */
function agent(petName: string, from: number, to?: number, more: Partial<Arrival> = {}): Agent {
  const arrival = { kind: "claude", cwd: "/", muxInstance: "", hooked: true, session: petName, ...more };
  const ended = to === undefined ? undefined : { source: "process" as const, cause: "", at: to };
  return { ...newAgent(arrival, { id: petName, petName, ordinal: 1 }, from), ended };
}
const launch = (id: string) => ({ launch: { id, index: 0, depth: 0 } });
const member = (cohort: string, role: string) => ({
  ...launch(cohort),
  role,
  team: { name: "duo", cohort, checkout: "/" },
});

test.each<[string, Agent[], Agent[], string[]]>([
  ["those that ran beside the last to close", [], [agent("b", 5, 9), agent("a", 4, 6), agent("old", 1, 2)], ["a", "b"]],
  ["those that ran beside the live ones", [agent("now", 5)], [agent("a", 4, 6), agent("old", 1, 2)], ["a"]],
  ["all of one launch", [agent("now", 8, undefined, launch("x"))], [agent("a", 1, 2, launch("x"))], ["a"]],
  ["none without a conversation", [], [agent("mute", 8, 9, { session: undefined }), agent("a", 1, 2)], ["a"]],
  ["a conversation once", [], [agent("again", 3, 9, { session: "s" }), agent("a", 1, 4, { session: "s" })], ["again"]],
  ["no role that is taken", [agent("now", 1, undefined, { role: "dev" })], [agent("a", 2, 3, { role: "dev" })], []],
  [
    "one cohort, with its members that have no conversation",
    [],
    [
      agent("lead", 5, 9, member("new", "lead")),
      agent("dev", 6, 8, { ...member("new", "dev"), session: undefined }),
      agent("old", 1, 7, member("old", "tester")),
    ],
    ["lead", "dev"],
  ],
])("a lane gets back %s", (_, live, closed, expected) => {
  expect(lastOccupants(live, closed).map(({ petName }) => petName)).toEqual(expected);
});
