import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { HookChange } from "../../adapters/hook-changes.ts";

export function unifiedDiff(
  { file, before, after }: Pick<HookChange, "file" | "before" | "after">,
  context = 3,
): string {
  const from = before === undefined ? "/dev/null" : file;
  const options = { context, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(from, file, before ?? "", after ?? "", undefined, undefined, options).replace(/\n$/, "");
}
