// bin/rimz hid these variables from Bun's start-up. They are the user's, so the programs that we start get them back.
const ASIDE = "RIMZ_ASIDE_";
for (const name of Object.keys(process.env)) {
  if (!name.startsWith(ASIDE)) continue;
  process.env[name.slice(ASIDE.length)] = process.env[name];
  delete process.env[name];
}

import("../../src/cli/main.ts");
