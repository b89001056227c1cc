import { Database } from "bun:sqlite";
import { expect, spyOn, test } from "bun:test";
import { failureResponse } from "../../src/rpc/listener.ts";

test("a call that meets a full disk says to free some space", () => {
  using _ = spyOn(console, "error").mockImplementation(() => {});
  using db = new Database(":memory:");
  let response: unknown;
  try {
    db.run("PRAGMA max_page_count = 1; CREATE TABLE more (x)");
  } catch (error) {
    response = failureResponse(error);
  }
  expect(response).toMatchObject({ error: { fix: expect.stringContaining("free some space") } });
});
