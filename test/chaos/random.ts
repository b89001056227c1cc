/** The same choices for the same seed and name. Each actor has its own, so that timing does not change them. */
export class Random {
  private drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly name: string,
  ) {}

  between(least: number, most: number): number {
    return least + (Bun.hash.xxHash32(`${this.seed} ${this.name} ${this.drawn++}`) % (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}
