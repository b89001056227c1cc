import { basename, join } from "node:path";
import { ensureStateDirectory, recordPath } from "../../src/room/record.ts";
import { workspaceId } from "../../src/room/workspace.ts";
import { expectCount, fillTabs } from "../agents.ts";
import type { Figure, Row } from "../row.ts";
import { interleave, median, timed } from "../samples.ts";

const [ROOMS, AGENTS] = [200, 10];

export const rooms: Row = async (room, quick) => {
  const plan = { rounds: quick ? 9 : 50, warmUp: 3, pauseMs: 10 };
  await room.open();
  await fillTabs(room, { kind: "scripted", tabs: 2, each: AGENTS / 2 });
  const live = JSON.parse(room.read(recordPath(room.state)));
  for (let index = 1; index < ROOMS; index++) {
    const root = join(room.home, `code/project-${index}`);
    const state = ensureStateDirectory(join(room.home, ".rimz"), { id: workspaceId(root), root });
    // Each has been open, on a tmux server that has since ended.
    const server = { ...live.server, pid: 4_194_305 + (index % 20) };
    room.write(recordPath(state), JSON.stringify({ ...live, id: workspaceId(root), root, server }));
    for (const file of ["room.db", "spool/log"]) room.write(join(state, file), "");
  }

  const sample = (args: string[], lines: RegExp, least: number) => async () => {
    let stdout = "";
    const env = args[0] === "--" ? { COMPLETE: "zsh" } : {};
    const time = await timed(async () => {
      stdout = await room.ok(args, { env });
    });
    expectCount(`lines of rimz ${args.join(" ")}`, Math.min(least, stdout.match(lines)?.length ?? 0), least);
    return time;
  };
  const cases = {
    [`\`list\`, ${ROOMS} known rooms`]: sample(["list"], / ago$/gm, ROOMS),
    "Completing a command": sample(["--", ""], /^[a-z]+:/gm, 20),
    [`Completing a handle, ${AGENTS} agents`]: sample(["--", "message", "@"], /^@/gm, AGENTS),
    [`Completing a room, ${ROOMS} known`]: sample(
      ["--", "attach", ""],
      new RegExp(`^${basename(room.project)}-`, "gm"),
      ROOMS,
    ),
    "Completing a profile or team": sample(["--", "agents", ""], /:(profile|team)$/gm, 6),
    "Completing a config key": sample(["--", "config", "set", ""], /^agents\./gm, 5),
  };
  const figures: Figure[] = [];
  for (const [what, ours] of Object.entries(cases)) {
    const samples = await interleave(plan, { ours, baseline: sample(["ping"], /^ok$/gm, 1) });
    const baseline = { name: "`rimz ping`", value: median(samples.baseline) };
    figures.push({ what, unit: "ms", ours: median(samples.ours), baseline, target: { times: 2 } });
  }
  return { figures, note: `medians of ${plan.rounds} calls a side; one of the ${ROOMS} rooms is running.` };
};
