import { errorCode } from "../os/errors.ts";
import { Channel, type Hello, type Request, type Response } from "./protocol.ts";

export type Attempt =
  | { outcome: "answered"; response: Response; server: Hello }
  /** Nobody listens. */
  | { outcome: "absent" }
  /** A sandbox forbids sockets. */
  | { outcome: "denied" }
  /** The server went away before it answered: it died, or is making way for our newer build. */
  | { outcome: "dropped" }
  | { outcome: "silent" };

/** One try at one call. A server that does not even greet within `patienceMs` is frozen. */
export function attemptCall(socketPath: string, hello: Hello, request: Request, patienceMs: number): Promise<Attempt> {
  const { promise, resolve } = Promise.withResolvers<Attempt>();
  const silence = setTimeout(() => resolve({ outcome: "silent" }), patienceMs);
  let channel: Channel;
  let server: Hello | undefined;
  Bun.connect({
    unix: socketPath,
    socket: {
      open(socket) {
        channel = new Channel(socket);
        channel.send(hello);
        channel.send(request);
      },
      data(socket, chunk) {
        clearTimeout(silence);
        for (const message of channel.receive(chunk)) {
          if (server) {
            resolve({ outcome: "answered", response: message as Response, server });
            socket.end();
          }
          server ??= message as Hello;
        }
      },
      drain: () => channel.flush(),
      close: () => resolve({ outcome: "dropped" }),
    },
  }).catch((error) => resolve({ outcome: errorCode(error) === "EPERM" ? "denied" : "absent" }));
  return promise.finally(() => clearTimeout(silence));
}
