import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { HookChange } from "../../adapters/hook-changes.ts";

export function unifiedDiff({ file, before, after }: HookChange): string {
  const from = before === undefined ? "/dev/null" : file;
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(from, file, before ?? "", after ?? "", undefined, undefined, options).replace(/\n$/, "");
}
