/** By nearest rank. */
export function percentile(samples: number[], percent: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1];
}

export function median(samples: number[]): number {
  return percentile(samples, 50);
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

type Sample = (round: number) => Promise<number>;

/**
 * Samples both sides in turn, changing which goes first, so that a drift in the machine's speed falls on both.
 * The pause keeps one side's aftermath out of the other's sample, and varies so that no poll can stay in step with it.
 */
export async function interleave(
  { rounds, warmUp, pauseMs }: { rounds: number; warmUp: number; pauseMs: number },
  sides: { ours: Sample; baseline: Sample },
) {
  const samples = { ours: [] as number[], baseline: [] as number[] };
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const side of round % 2 ? (["ours", "baseline"] as const) : (["baseline", "ours"] as const)) {
      await Bun.sleep(pauseMs * (1 + Math.random()));
      const sample = await sides[side](round);
      if (round >= warmUp) samples[side].push(sample);
    }
  }
  return samples;
}
