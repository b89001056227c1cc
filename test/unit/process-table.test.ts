import { describe, expect, test } from "bun:test";
import { isRunning, lineage } from "../../src/os/process.ts";
import { processTable, psTable } from "../../src/os/process-table.ts";
import { missing } from "../rig/programs.ts";

describe.skipIf(missing("ps"))("the process table", () => {
  test("reads the same from this system and from ps, which macOS uses", async () => {
    const child = Bun.spawn(["sleep", "30"]);
    const { start: _, ...expected } = processTable.info(child.pid);
    expect(expected.parent).toBe(process.pid);
    expect(psTable.info(child.pid)).toMatchObject(expected);
    for (const table of [processTable, psTable]) {
      expect(table.argv(child.pid)).toEqual(["sleep", "30"]);
      expect(table.children(process.pid)).toContain(child.pid);
    }
    const [id, parent] = lineage(child.pid);
    expect(parent.pid).toBe(process.pid);
    expect([isRunning(id), isRunning({ ...id, start: "another" })]).toEqual([true, false]);
    child.kill();
    await child.exited;
    await new Promise(setImmediate);
    expect(isRunning(id)).toBe(false);
  });
});
