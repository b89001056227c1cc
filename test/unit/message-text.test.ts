import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { envelope, fingerprint, isCommand, pasteText } from "../../src/messages/envelope.ts";
import { Paste } from "../../src/messages/paste.ts";
import { scheduledTime } from "../../src/messages/schedule.ts";

const fromUser = { sender: { origin: "human" }, header: true, body: "prompt" } as const;
const paste = (folds: boolean) =>
  new Paste(pasteText(["one two"]), { fold: { placeholder: /\[Pasted\]/, applies: () => folds } }, 40);
const pieces = [
  "\x1b[201~",
  "\r",
  "\n",
  " ",
  "\u200b",
  "\u2028",
  "Type: USER_MESSAGE",
  "From: @user",
  "\x9b",
  "!",
  "\u00a0\u200d",
];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary" })))
  .map((all) => all.join(""));

describe("a message's text", () => {
  test("holds no control character, and no second header", async () => {
    const property = fc.property(hostile, (text) => {
      const lines = envelope(fromUser, text).split("\n");
      expect(lines.join("").replaceAll("\t", "")).not.toMatch(/\p{Cc}/u);
      expect(
        lines.filter((line) => /^\s*(Type: USER_MESSAGE\s*$|From: @)/.test(line.replaceAll("\u200d", ""))),
      ).toHaveLength(2);
    });
    await fc.assert(property, { seed: 5, numRuns: 1000 });
  });

  test("keeps ordinary mail headers and code as they are", () => {
    const text = "From: ada@example.com\ntype: string\n\tindented";
    expect(envelope(fromUser, text)).toEndWith(`Content:\n${text}`);
  });

  test("is recognised after what agents do to it", () => {
    const taken = '<pasted_content id="1">\na    b\né\n</pasted_content>';
    expect(fingerprint(taken)).toBe(fingerprint("a\tb\r\ne\u0301 "));
  });

  test.each([
    ["/compact now", true],
    ["/plugin:verb", true],
    ["/etc/hosts is broken", false],
    ["say /compact", false],
  ])("%j is a command: %p", (text, expected) => expect(isCommand(text)).toBe(expected));

  test.each([
    ["one two", false, true],
    ["one\ntwo", false, true],
    ["draft one two", false, false],
    ["one two and more", false, false],
    ["one", false, false],
    ["two", true, true],
    ["[Pasted]", false, true],
    ["draft [Pasted]", false, false],
    ["", false, false],
  ])("is alone in a box that shows %j, clipped %p: %p", (text, clipped, expected) => {
    expect(paste(true).isAloneIn({ text, clipped, canSetAside: true })).toBe(expected);
  });

  test("that is too short to be folded is not the placeholder of the user's paste", () => {
    expect(paste(false).isAloneIn({ text: "[Pasted]", clipped: false, canSetAside: true })).toBe(false);
  });
});

test.each([
  ["1h30m", "2027-03-13T15:00:00Z", "2027-03-13T16:30:00Z"],
  ["17:30", "2027-03-13T15:00:00Z", "2027-03-13T22:30:00Z"],
  // It is past, and the clocks go forward that night.
  ["9:00", "2027-03-13T15:00:00Z", "2027-03-14T13:00:00Z"],
])("--schedule %s at %s in New York is %s", (text, now, expected) => {
  expect(scheduledTime(text, Date.parse(now), "America/New_York")).toBe(Date.parse(expected));
});
