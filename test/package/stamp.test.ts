import { afterEach, expect, setSystemTime, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { renewStamp, writeStamp } from "../../bin/compiler/stamp.ts";
import { Sandbox } from "../rig/sandbox.ts";

afterEach(() => setSystemTime());

test("an edit straight after the stamp is later than it, however coarse the clock", async () => {
  await using sandbox = new Sandbox({ git: false });
  const [source, build] = [sandbox.home, sandbox.project];
  for (let round = 0; round < 20; round++) {
    const file = sandbox.write("bin/find-bun", "before");
    await writeStamp(build, source);
    sandbox.write(file, "after");
    expect(statSync(file).ctimeMs).toBeGreaterThan(statSync(join(build, "stamp")).mtimeMs);
    expect(renewStamp(build, source)).toBe(false);
  }
});

test("sources from the future neither hide edits nor compile again and again", async () => {
  await using sandbox = new Sandbox({ git: false });
  const [source, build] = [sandbox.home, sandbox.project];
  const changed = statSync(sandbox.write("bin/find-bun", "")).ctimeMs;
  const stamped = () => statSync(join(build, "stamp")).mtimeMs;
  setSystemTime(changed - 3_600_500);
  await writeStamp(build, source);
  expect(stamped()).toBeLessThan(changed);
  expect(renewStamp(build, source)).toBe(true);

  setSystemTime(changed + 1000);
  expect(renewStamp(build, source)).toBe(true);
  expect(stamped()).toBeGreaterThan(changed);
});
