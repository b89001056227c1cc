import { describe, expect, test } from "bun:test";
import type { Pipeline } from "../../src/cards/cohort.ts";
import { renderFrame } from "../../src/sidebar/view/frame.ts";
import { pipelineLine } from "../../src/sidebar/view/pipeline-line.ts";
import type { Cohort } from "../../src/teams/cohort.ts";
import { lineWidth, renderLine } from "../../src/term/style.ts";
import { cardOf, INTO, modelOf, NOW } from "../rig/cards.ts";

const MINUTE = 60_000;
const cohort = { id: "c", team: "forge", rules: { stages: ["Plan", "Build", "Review"] } } as Cohort;

function pipelineAt(name: string): Pipeline {
  const spent = { Plan: MINUTE, Build: 2 * MINUTE, Review: MINUTE };
  const progress = { stage: { name, owner: "coder" }, since: NOW - 10 * MINUTE, startedAt: NOW - 125 * MINUTE, spent };
  return { cohort, progress, owner: name === "Done" ? undefined : { role: "coder", id: "coder" } };
}

function teamOf(stage: string | undefined, statuses: Record<string, keyof typeof INTO>) {
  const team = { name: "forge", cohort: "c", checkout: "/src/ledger" };
  const pipeline = stage === undefined ? undefined : pipelineAt(stage);
  return Object.entries(statuses).map(([role, status]) => ({ ...cardOf(role, INTO[status], { team }), pipeline }));
}

describe("the pipeline line", () => {
  const text = (stage: string, width: number) => renderLine(pipelineLine(pipelineAt(stage), width, NOW), "none");

  test("gives up the team, the stage's time and the dots in turn", () => {
    expect([32, 26, 22, 16].map((width) => text("Build", width))).toEqual([
      "  forge ● ◉ Build 12m ○    2h05m",
      "  ● ◉ Build 12m ○    2h05m",
      "  ● ◉ Build ○    2h05m",
      "  Build    2h05m",
    ]);
    for (let width = 1; width < 40; width++)
      expect(lineWidth(pipelineLine(pipelineAt("検証"), width, NOW))).toBe(width);
  });

  test("stops at Done, has no dots for a stage that is not declared, and tints one that was visited", () => {
    expect(text("Done", 26)).toBe("  forge ● ● ● Done   1h55m");
    expect(text("constructor", 30)).toBe("  forge constructor 10m  2h05m");
    expect(pipelineLine(pipelineAt("Build"), 40, NOW).find(({ text }) => text === "○").tone).toBe("warn");
  });

  test("leads to the stage's owner", () => {
    const view = { width: 40, height: undefined, selected: undefined, scroll: 0, spin: undefined };
    const flags = { reveal: false, focused: false, help: false, expand: false };
    const { lines, targets } = renderFrame(modelOf(teamOf("Build", { lead: "idle", coder: "idle" })), {
      ...view,
      ...flags,
    });
    const at = lines.findIndex((line) => renderLine(line, "none").includes("◉"));
    expect([targets[at - 1], targets[at].key]).toEqual([undefined, "coder"]);
  });
});

test.each([
  ["Build", { lead: "success", coder: "running" }, ["running"]],
  ["Build", { lead: "running", coder: "success" }, ["idle"]],
  ["Build", { lead: "waiting", coder: "running" }, ["waiting", "running"]],
  ["Build", { lead: "failed", coder: "idle" }, ["failed"]],
  ["Done", { lead: "running", coder: "idle" }, ["success"]],
  [undefined, { lead: "success", coder: "idle" }, ["idle"]],
] as const)("a team at %s with %j is counted as %j", (stage, statuses, counted) => {
  const counts = Object.entries(modelOf(teamOf(stage, statuses)).counts).filter(([, count]) => count > 0);
  expect(counts).toEqual(counted.map((status) => [status, 1]));
});
