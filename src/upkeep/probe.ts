import { readText } from "../os/files.ts";
import { roomPaths } from "../room/paths.ts";
import { Channel, type Hello } from "../rpc/protocol.ts";

const PATIENCE_MS = 3000;
/** Older than any build, so that no server makes way for it. */
const ONLOOKER: Hello = { build: { version: "0.0.0", builtAt: 0 }, executable: "" };

/** Greets a room's server, and neither starts nor replaces one. */
export function probeServer(state: string): Promise<Hello | "absent" | "silent"> {
  const { promise, resolve } = Promise.withResolvers<Hello | "absent" | "silent">();
  const unix = readText(roomPaths(state).address);
  if (!unix) return Promise.resolve("absent");
  const silence = setTimeout(() => resolve("silent"), PATIENCE_MS);
  let channel: Channel;
  const connection = Bun.connect({
    unix,
    socket: {
      open(socket) {
        channel = new Channel(socket);
        channel.send(ONLOOKER);
      },
      data(_, chunk) {
        for (const hello of channel.receive(chunk)) resolve(hello as Hello);
      },
      close: () => resolve("absent"),
    },
  }).catch(() => resolve("absent"));
  return promise.finally(async () => {
    clearTimeout(silence);
    (await connection)?.terminate();
  });
}
