import { basename } from "node:path";
import { as, DUO } from "../../test/rig/team-room.ts";
import { until } from "../../test/rig/wait.ts";
import { expectCount } from "../agents.ts";
import type { Figure, Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

export const teams: Row = async (room, quick) => {
  const count = quick ? 3 : 30;
  const plan = { rounds: quick ? 6 : 60, warmUp: 6, pauseMs: 20 };
  room.write(".rimz/agents.toml", DUO);
  for (let file = 0; file < 200; file++) room.write(`project/src/${file % 10}/${file}.txt`, `${file}\n`);
  await room.run(["sh", "-c", "git add -A && git commit -qm files"]);
  await room.open();
  await room.attach();
  for (let lane = 0; lane < count; lane++) {
    await room.ok(["teams", "duo", "-w", `lane-${lane}`, "--bg"]);
    await room.ok(["teams", "flip", `duo#lane-${lane}`, "Plan", "[[say begun]]"]);
  }
  const atRest = async () => {
    const agents = await room.agents();
    return agents.filter(({ status, role }) => role === "lead" && status === "success").length === count && agents;
  };
  const agents = (await until("the teams to rest", atRest, { timeout: 90_000, every: 250 })) || [];
  const [lead, coder] = ["lead", "coder"].map((role) =>
    agents.find((agent) => agent.role === role && basename(agent.placement.cwd) === "lane-0"),
  );

  const ping = () => timed(() => room.ok(["ping"]));
  const status = ["git", "status", "--porcelain", "--untracked-files=all"];
  const check = () => timed(() => room.run(status, { cwd: lead.placement.cwd }));
  const printing = (words: string[], pattern: RegExp, times: number) => () =>
    timed(async () =>
      expectCount(`matches of ${pattern}`, (await room.ok(["teams", ...words])).match(pattern)?.length, times),
    );
  const handOff = async (round: number) => {
    const [from, to, stage] = round % 2 ? [coder, lead, "Plan"] : [lead, coder, "Build"];
    const sample = await timed(() => room.ok(["teams", "flip", stage, `[[say round ${round}.]]`], as(from)));
    // So that the owner's turn falls in no sample.
    await room.shows(to, new RegExp(`● round ${round}\\.`));
    await room.reaches(to.id, "success");
    return sample;
  };

  const figures: Figure[] = [];
  for (const [verb, ours] of [
    ["list", printing(["list"], /Plan \(@lead\)/g, count)],
    ["show duo", printing(["show", "duo"], /Plan \(@lead\)/g, count)],
    ["show duo#lane", printing(["show", "duo#lane-1"], /\[Plan\]/g, 1)],
  ] as const) {
    const samples = await interleave(plan, { ours, baseline: ping });
    figures.push({
      ...{ what: `\`teams ${verb}\`, ${count} cohorts`, unit: "ms", ours: median(samples.ours) },
      ...{ baseline: { name: "`rimz ping`", value: median(samples.baseline) }, target: { times: 2 } },
    });
  }
  const flips = await interleave(plan, { ours: handOff, baseline: async () => 2 * (await ping()) + (await check()) });
  figures.push({
    ...{ what: `\`teams flip\`, a hand-off, ${count} cohorts`, unit: "ms", ours: median(flips.ours) },
    ...{ baseline: { name: "2 × `rimz ping` + `git status`", value: median(flips.baseline) }, target: { times: 1 } },
  });
  return {
    figures,
    note: `medians of ${plan.rounds} calls a side, taken in turn, with each cohort in its own worktree of 200 files. Each hand-off's notice reached its owner before the next.`,
  };
};
