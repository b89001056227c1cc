import { afterEach, expect, setSystemTime, test } from "bun:test";
import { PanePrograms } from "../../src/fleet/pane-programs.ts";
import type { Pane } from "../../src/mux/multiplexer.ts";
import { Sandbox } from "../rig/sandbox.ts";
import { Terminal } from "../rig/terminal.ts";
import { until } from "../rig/wait.ts";

afterEach(() => setSystemTime());

test("a pane that is first seen before its launch file has started its program is looked at again", async () => {
  await using box = new Sandbox({ git: false });
  const terminal = new Terminal(box, ["/bin/sh", box.write("launch-1", "echo ready; read -r _; cat; exit")]);
  await terminal.shows(/ready/);
  const pane = { id: "%1", pid: terminal.process.pid, command: "sh", title: "" } as Pane;
  const programs = new PanePrograms();
  const look = () => {
    programs.update([pane], () => false);
    return programs.of(pane.id)?.program;
  };
  expect(look()).toBe("sh");
  terminal.type("\r");
  await until("the row to follow", () => look() === "cat");

  setSystemTime(Date.now() + 5000);
  expect([look(), programs.hasMovedOn(pane)]).toEqual(["cat", false]);
});
