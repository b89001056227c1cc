import { afterEach, beforeEach, expect, test } from "bun:test";
import { existsSync, linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { postCall } from "../../src/mailbox/client.ts";
import { MAX_CALL_BYTES } from "../../src/mailbox/layout.ts";
import { MAX_OPEN_CALLS, Mailbox, type PostedCall } from "../../src/mailbox/mailbox.ts";
import { readText } from "../../src/os/files.ts";
import { attemptCall } from "../../src/rpc/client.ts";
import { dispatch, listen } from "../../src/rpc/listener.ts";
import { method } from "../../src/rpc/method.ts";
import type { Response } from "../../src/rpc/protocol.ts";
import { until } from "../rig/wait.ts";

const CALL = { method: "echo", params: { text: "é\n" } };
let root: string;
let directory: string;
let heard: PostedCall[];
let servers: Mailbox[];

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "rz-"));
  directory = join(root, "box");
  mkdirSync(directory);
  [heard, servers] = [[], []];
});

afterEach(() => {
  for (const server of servers) server.close();
  rmSync(root, { recursive: true });
});

function serve(answer = async ({ params }: PostedCall): Promise<Response> => ({ result: params })): Mailbox {
  const server = new Mailbox(directory, (call) => {
    heard.push(call);
    return answer(call);
  });
  servers.push(server);
  return server;
}

const never = () => new Promise<Response>(() => {});
const replyTo = async (id: string) => JSON.parse(await until("a reply", () => readText(`${directory}/${id}.reply`)));

test("calls that are made together each get their own answer, and leave nothing behind", async () => {
  serve();
  const numbers = Array.from({ length: 20 }, (_, index) => index);
  const replies = await Promise.all(numbers.map((params) => postCall(directory, { method: "echo", params }, 20_000)));
  expect(replies).toEqual(numbers.map((result) => ({ result })));
  expect(heard).toHaveLength(20);
  expect(readdirSync(directory)).toEqual([]);
});

test("a call may take longer than the client's patience, and is run once", async () => {
  serve(() => Bun.sleep(1500).then(() => ({ result: "late" })));
  expect(await postCall(directory, CALL, 1000)).toEqual({ result: "late" });
  expect(heard).toHaveLength(1);
});

test("the next server gets a call that was open, under the same id", async () => {
  const first = serve(never);
  const reply = postCall(directory, CALL, 20_000);
  await until("the call", () => heard.length === 1);
  first.close();
  serve();
  expect(await reply).toEqual({ result: CALL.params });
  expect(heard[1]).toEqual(heard[0]);
});

test("a call whose server has gone for good is given up and withdrawn", async () => {
  const server = serve(never);
  const reply = postCall(directory, CALL, 400);
  await until("the call", () => heard.length === 1);
  server.close();
  expect(await reply).toBeUndefined();
  expect(readdirSync(directory)).toEqual([]);
});

test.each<[string, (path: string, outside: string) => unknown]>([
  ["a symbolic link", (path, outside) => symlinkSync(outside, path)],
  ["a hard link", (path, outside) => linkSync(outside, path)],
  ["a FIFO", (path) => Bun.spawnSync(["mkfifo", path])],
  ["a directory", (path) => mkdirSync(path)],
  ["broken JSON", (path) => writeFileSync(path, "{")],
  ["the wrong shape", (path) => writeFileSync(path, "null")],
  ["too much", (path) => writeFileSync(path, JSON.stringify(CALL).padEnd(MAX_CALL_BYTES + 1))],
])("%s is no call, and the next call is answered", async (_, make) => {
  const outside = join(root, "outside");
  writeFileSync(outside, JSON.stringify(CALL));
  make(`${directory}/bad.call`, outside);
  serve();
  expect((await replyTo("bad")).error.message).toBe("the mailbox holds no valid call");
  expect(await postCall(directory, { method: "echo", params: 1 }, 20_000)).toEqual({ result: 1 });
  expect(heard).toHaveLength(1);
  expect(existsSync(outside)).toBe(true);
});

test("a file names neither its caller nor its id, and its reply follows no link", async () => {
  const outside = join(root, "outside");
  symlinkSync(outside, `${directory}/one.reply`);
  writeFileSync(`${directory}/one.call`, JSON.stringify({ ...CALL, id: "other", caller: { confinedAs: "other" } }));
  serve();
  expect(await replyTo("one")).toEqual({ result: CALL.params });
  expect(heard).toEqual([{ ...CALL, id: "one" }]);
  expect(existsSync(outside)).toBe(false);
});

test("calls past the limits are refused at once", async () => {
  serve(never);
  for (let index = 0; index < MAX_OPEN_CALLS; index++)
    writeFileSync(`${directory}/${index}.call`, JSON.stringify(CALL));
  await until("the calls", () => heard.length === MAX_OPEN_CALLS);
  expect(await postCall(directory, CALL, 20_000)).toMatchObject({
    error: { message: expect.stringMatching(/running at once/) },
  });
  const large = { method: "echo", params: "x".repeat(MAX_CALL_BYTES) };
  await expect(postCall(directory, large, 20_000)).rejects.toThrow("at most 8 MiB");
});

test("only the server says that a caller is confined, and then allows only the methods for it", async () => {
  const methods = {
    who: method(v.null(), (_, { caller }) => caller.confinedAs ?? "nobody", { confined: true }),
    run: method(v.null(), () => "ran"),
  };
  const request = { id: "1", method: "who", params: null, caller: { pid: 1, cwd: "/", env: {}, confinedAs: "a" } };
  expect(await dispatch(methods, request)).toEqual({ result: "a" });
  expect(await dispatch(methods, { ...request, method: "run" })).toMatchObject({
    error: { message: expect.stringMatching(/sandbox/) },
  });

  const hello = { build: { version: "1.0.0", builtAt: 0 }, executable: "" };
  const listener = listen(`${root}/s`, { hello, admit: () => true, answer: (each) => dispatch(methods, each) });
  expect(await attemptCall(`${root}/s`, hello, request, 5000)).toMatchObject({ response: { result: "nobody" } });
  listener.stop();
});
