import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import { parse } from "jsonc-parser";
import { makeDirectory, readText, removeFile } from "../../os/files.ts";

/**
 * What an installed file no longer shows: that it did not exist, or had an empty table or no last newline.
 * Kept only where taking our entries out gives `stripped`, and that differs from the `original`.
 */
export interface Receipt {
  original: string | undefined;
  stripped: string;
}

export function readReceipt(home: string, file: string): Receipt | undefined {
  const receipt = parse(readText(pathOf(home, file)) ?? "");
  const isWhole = typeof receipt?.stripped === "string";
  return isWhole ? { original: receipt.original, stripped: receipt.stripped } : undefined;
}

export function writeReceipt(home: string, file: string, receipt: Receipt | undefined): void {
  const path = pathOf(home, file);
  if (!receipt) {
    removeFile(path);
    return;
  }
  makeDirectory(dirname(path));
  writeFileSync(path, JSON.stringify({ file, original: receipt.original, stripped: receipt.stripped }), {
    mode: 0o600,
  });
}

function pathOf(home: string, file: string): string {
  return join(home, "hook-receipts", `${Bun.SHA256.hash(file, "hex").slice(0, 24)}.json`);
}
