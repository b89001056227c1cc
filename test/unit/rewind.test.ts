import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { rewound } from "../../src/server/rewind.ts";

test("a rewind puts every time in the past, and keeps their order", () => {
  const property = fc.property(fc.array(fc.nat(200)), fc.nat(200), (times, to) => {
    const moved = rewound(
      times.map((at) => ({ at })),
      to,
    ).map(({ at }) => at);
    const order = (all: number[]) => all.flatMap((one) => all.map((other) => Math.sign(one - other)));
    expect(moved.every((at) => at < to)).toBe(true);
    expect(order(moved)).toEqual(order(times));
  });
  fc.assert(property, { seed: 5 });
});

test("a rewind leaves the past, what is scheduled, and other numbers", () => {
  const kept = { enqueuedAt: 10, notBefore: 9000, wait: { deadline: 9000 }, pid: 9000 };
  expect(rewound({ ...kept, write: { enteredAt: 9000 } }, 5000)).toEqual({ ...kept, write: { enteredAt: 4999 } });
});
