import { expect, test } from "bun:test";
import type { GitStanding } from "../../src/git/standing.ts";
import { groupHeader } from "../../src/sidebar/view/group-header.ts";
import { lineWidth, renderLine } from "../../src/term/style.ts";

const AT_TIP = {
  ahead: 0,
  behind: 0,
  added: 0,
  removed: 0,
  dirty: false,
  landed: false,
  onTrunk: false,
  midOperation: false,
};
const BUSY = { ahead: 2, behind: 11, added: 1480, removed: 7 };

function header(git: Partial<GitStanding>, width = 40, name = "tax") {
  return groupHeader({ key: "/tax", type: "checkout", name, git: { ...AT_TIP, ...git }, rows: [] }, width);
}

test.each<[Partial<GitStanding>, string]>([
  [{}, "⑂ tax ≡"],
  [BUSY, "⑂ tax ⇡2 ⇣11 +1.5k -7 ⑂"],
  [{ behind: 1, landed: true }, "↩ tax ⇣1 ✓"],
  [{ behind: 1, landed: true, dirty: true, added: 3 }, "⑂ tax ⇣1 +3 ⑂"],
  [{ behind: 1, landed: true, midOperation: true }, "⑂ tax ⇣1 ⟳"],
  [{ onTrunk: true, dirty: true, removed: 2 }, "⑂ tax -2"],
  [{ onTrunk: true }, "⑂ tax"],
])("%j reads %s", (git, text) => {
  expect(renderLine(header(git), "none").replace(/ +/g, " ")).toBe(text);
});

test("the figures give way to the name, and nothing overflows", () => {
  const name = "feature/a-long-name";
  expect(renderLine(header(BUSY, 26, name), "none")).toBe("⑂ feature/a-lo… +1.5k -7 ⑂");
  for (let width = 1; width < 50; width++) expect(lineWidth(header(BUSY, width, name))).toBeLessThanOrEqual(width);
});
