// Writes the reference pages that come from declarations in src. Run it with `npm run docs`.
import { join } from "node:path";
import { cliPage } from "./docs/cli-page.ts";
import { configPage } from "./docs/config-page.ts";

/** Each page's text, by its path from the top of the checkout. */
export async function generatedPages(): Promise<Record<string, string>> {
  return { "docs/cli.md": await cliPage(), "docs/config.md": configPage() };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await generatedPages())) {
    await Bun.write(join(import.meta.dir, "..", path), text);
    console.log(`wrote ${path}`);
  }
}
