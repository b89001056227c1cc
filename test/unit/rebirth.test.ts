import { expect, test } from "bun:test";
import { type Agent, newAgent } from "../../src/fleet/agent.ts";
import { beyondLimit, mayBeLost, rivalOf } from "../../src/launch/rebirth/rules.ts";
import { namesIn, type TabSketch, tabsToReopen } from "../../src/launch/rebirth/sketch.ts";
import { panesIn } from "../../src/mux/tmux/reopen.ts";

const team = { name: "duo", cohort: "c", checkout: "/p" };

function agent(petName: string, more: Partial<Agent> = {}, at = 0): Agent {
  const arrival = { kind: "scripted", cwd: "/p", muxInstance: "1", hooked: true };
  return { ...newAgent(arrival, { id: petName, petName, ordinal: 1 }, at), ...more };
}

function tab(name: string | undefined, ...agents: (string | undefined)[]): TabSketch {
  const cells = agents.map((agent) => ({ cwd: "/p", sidebar: false, active: false, agent }));
  return { name, active: false, width: 80, cells };
}

test.each([
  ["the room closed", {}, true],
  ["ended by signal 15", {}, true],
  ["exited with code 0", {}, false],
  ["the room was reset", {}, false],
  ["the room closed", { parent: "a" }, false],
  ["it never started", {}, false],
  ["it never started", { follows: "a" }, true],
])("an agent of which '%s' is said, with %j, may be lost: %p", (cause, more, expected) => {
  expect(mayBeLost(agent("b", { ...more, ended: { source: "process", cause, at: 0 } }))).toBe(expected);
});

test("the limit leaves out the least recently active, and never a team's member", () => {
  const agents = [agent("old", {}, 1), agent("new", {}, 3), agent("member", { team }), agent("mid", {}, 2)];
  expect(beyondLimit(agents, 1).map(({ id }) => id)).toEqual(["mid", "old"]);
});

test("a rival has the same conversation, or the same seat in the same checkout", () => {
  const parked = agent("a", { session: "s", team, role: "dev" });
  const others = [{ session: "s" }, { team, role: "dev" }, { team: { ...team, checkout: "/q" }, role: "dev" }, {}];
  expect(others.map((more) => !!rivalOf(parked, [agent("b", more)]))).toEqual([true, true, false, false]);
});

test("one plain shell and a tab with nobody returning stay shut, and agents with no tab get one", () => {
  const sketch = [tab(undefined, undefined), tab("logs", undefined), tab("job", "run", undefined), tab("work", "a")];
  const tabs = tabsToReopen(sketch, [agent("a"), agent("b")], () => "#main");
  expect(tabs.map((it) => [it.name, ...namesIn(it)])).toEqual([["logs"], ["work", "a"], ["#main", "b"]]);
});

test("a layout's panes are read in the order of its cells", () => {
  const shape = "b25d,200x50,0,0{48x50,0,0,7,151x50,49,0[151x25,49,0,2,151x24,49,26,11]}";
  expect(panesIn(shape)).toEqual(["%7", "%2", "%11"]);
});
