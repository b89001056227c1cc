import { readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, release, totalmem } from "node:os";
import { join } from "node:path";
import { CHECKOUT } from "../test/rig/sandbox.ts";
import type { Figure } from "./row.ts";

export function amount(value: number, unit: Figure["unit"] | "×"): string {
  const digits = value >= 1000 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3);
  return /^[%×]/.test(unit) ? `${digits}${unit}` : `${digits} ${unit}`;
}

export function formatTable(figures: Figure[], quick: boolean): string {
  const head = ["What", "RimZ", "Baseline", "Ratio", "Target", "Result"];
  return [head, head.map(() => "---"), ...figures.map((figure) => cells(figure, quick))]
    .map((row) => `| ${row.join(" | ")} |`)
    .join("\n");
}

function cells({ what, unit, ours, baseline, target }: Figure, quick: boolean): string[] {
  const ratio = ours / (baseline?.value ?? Number.NaN);
  const measured = [
    what,
    amount(ours, unit),
    baseline ? `${amount(baseline.value, unit)}, ${baseline.name}` : "",
    baseline ? amount(ratio, "×") : "",
  ];
  if (!target) return [...measured, "", "for information"];
  const [bound, met] =
    "times" in target
      ? [`${target.times}×`, ratio <= target.times]
      : [`${target.limit}${unit.startsWith("%") ? "" : " "}${unit}`, ours <= target.limit];
  return [...measured, `≤ ${bound}`, quick ? "not judged" : met ? "met" : "**missed**"];
}

export function describeMachine(): string {
  const output = (...argv: string[]) => Bun.spawnSync(argv, { cwd: CHECKOUT }).stdout.toString().trim();
  const version = (path: string) => JSON.parse(readFileSync(join(CHECKOUT, path, "package.json"), "utf8")).version;
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const versions = [
    `Linux ${release()}`,
    `/bin/sh is ${output("readlink", "-f", "/bin/sh").split("/").at(-1)}`,
    output("tmux", "-V"),
    `Bun ${Bun.version}`,
    `RimZ ${version(".")}`,
    `Claude Code ${version("test/agents/node_modules/@anthropic-ai/claude-code")}`,
    `ccmanager ${version("bench/peers/node_modules/@kodaikabasawa/ccmanager-linux-x64")}`,
  ];
  return `${hardware}; load average ${loadavg()[0]?.toFixed(2)} at the start. ${versions.join(", ")}.`;
}
