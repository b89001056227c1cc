import { join } from "node:path";
import type { TestRoom } from "../../test/rig/room.ts";
import { until } from "../../test/rig/wait.ts";
import { expectCount, LARGE } from "../agents.ts";
import type { Figure, Row } from "../row.ts";
import { interleave, median, sum, timed } from "../samples.ts";
import { breakdown, census, cpuShares } from "../usage.ts";

async function sh(room: TestRoom, script: string): Promise<string> {
  const { exitCode, stdout, stderr } = await room.run(["sh", "-ec", script]);
  if (exitCode !== 0) throw new Error(`${script} failed: ${stderr}`);
  return stdout;
}

export const worktrees: Row = async (room, quick) => {
  const [files, count, rounds, seconds] = quick ? [2000, 4, 3, 3] : [20_000, 30, 10, 60];
  for (let file = 0; file < files; file++)
    room.write(join(room.project, `src/${file % 20}/${file % 1000}/${file}.ts`), `export const n = ${file};\n`);
  await sh(room, "git config gc.auto 0; git add .; git commit -qm files; git gc -q");
  await room.open();

  // Git's trees are deleted only afterwards, so that neither side pays for the other's deletions.
  const created = await interleave(
    { rounds, warmUp: 1, pauseMs: 100 },
    {
      ours: (round) => timed(() => room.ok(["worktree", "new", `t${round}`])),
      baseline: (round) => timed(() => sh(room, `exec git worktree add -q -b g${round} ../by-hand/g${round}`)),
    },
  );
  await sh(room, "rm -rf ../by-hand; git worktree prune");
  for (let tree = rounds + 1; tree < count; tree++) await room.ok(["worktree", "new", `t${tree}`]);
  // A third are untouched, a third have a commit that has not landed, and a third have an edit as well.
  await sh(
    room,
    `n=0; for tree in ../project-worktrees/*; do n=$((n + 1)); cd "$tree"
       [ $((n % 3)) = 0 ] || { echo $n >>src/0/0/0.ts; git commit -qam work; }
       [ $((n % 3)) != 1 ] || echo $n >>src/1/1/1.ts
     cd "$OLDPWD"; done; git commit -q --allow-empty -m onward; sync`,
  );

  const listed = await interleave(
    { rounds, warmUp: 2, pauseMs: 100 },
    {
      ours: () =>
        timed(async () => {
          const rows = (await room.ok(["worktree", "list"])).match(/ (yes|no) +(yes|pending|-) /g);
          expectCount("trees listed", rows?.length ?? 0, count);
        }),
      baseline: () => timed(() => sh(room, 'for tree in ../project-worktrees/*; do git -C "$tree" status; done')),
    },
  );

  await room.attach(LARGE);
  for (let tree = 0; tree < count; tree++) await room.launch("scripted", "--cwd", `${room.project}-worktrees/t${tree}`);
  const isRead = async () => (await room.ok(["sidebar", "frame"])).match(/⇣1/g)?.length === count;
  await until("every header to have its figures", isRead, { timeout: 120_000, every: 500 });
  await Bun.sleep(seconds * 250);
  const shares = await cpuShares((await census(room)).ours, seconds);

  const ratio = (what: string, samples: typeof listed, name: string, times: number): Figure => ({
    what,
    unit: "ms",
    ours: median(samples.ours),
    baseline: { name, value: median(samples.baseline) },
    target: { times },
  });
  return {
    figures: [
      ratio(`\`worktree new\`, ${files} files`, created, "`git worktree add`", 1.3),
      ratio(`\`worktree list\`, ${count} such trees`, listed, "`git status` in each in turn", 0.7),
      {
        what: `${count} resting worktrees with an agent in each, all our processes: CPU`,
        unit: "% of a core",
        ours: sum([...shares.values()]),
        target: { limit: 0.1 },
      },
    ],
    note: `medians of ${rounds} calls a side. CPU over ${seconds} s: ${breakdown(shares, "% of a core")}.`,
  };
};
