import { expect, test } from "bun:test";
import { join } from "node:path";
import { cliPage } from "../../scripts/docs/cli-page.ts";
import { generatedPages } from "../../scripts/docs.ts";
import { choice, optional } from "../../src/cli/command.ts";

test("the reference pages are current; `npm run docs` writes them", async () => {
  for (const [path, text] of Object.entries(await generatedPages())) {
    expect(await Bun.file(join(import.meta.dir, "../..", path)).text(), `${path} is stale`).toBe(text);
  }
});

test("the command reference leaves out hidden commands, and escapes what Markdown would swallow", async () => {
  const verb = (command) => async () => ({ command });
  const launch = {
    summary: "Launch",
    args: { spec: optional("a|b, or <kind>") },
    flags: { whereTo: choice("PLACE", ["pane", "tab"], "Where") },
    passthrough: "For the agent",
  };
  const secret = verb({ summary: "Secret", hidden: true });
  const page = await cliPage({
    summary: "",
    verbs: { secret, agents: verb({ summary: "Agents", verbs: { launch: verb(launch), secret } }) },
  });
  expect(page).not.toMatch(/secret/i);
  expect(page).toContain("rimz agents launch [FLAGS] [SPEC] [-- ARGS]");
  expect(page.replace(/ +/g, " ")).toContain(
    "| `[SPEC]` | a\\|b, or &lt;kind> |\n| `--where-to <PLACE>` | Where: `pane`, `tab` |",
  );
});
