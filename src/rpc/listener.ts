import type { Socket } from "bun";
import * as v from "valibot";
import { errorCode, errorMessage, UserError } from "../os/errors.ts";
import { removeFile } from "../os/files.ts";
import { log } from "../os/log.ts";
import type { Methods } from "./method.ts";
import { Channel, type Hello, type Request, type Response } from "./protocol.ts";

export interface Service {
  hello: Hello;
  /** False turns the client away, to try again. */
  admit(client: Hello): boolean;
  answer(request: Request): Promise<Response>;
}

interface Peer {
  channel: Channel;
  admitted?: boolean;
}

export function listen(socketPath: string, service: Service): { stop(): void } {
  removeFile(socketPath);
  return Bun.listen<Peer>({
    unix: socketPath,
    socket: {
      open(socket) {
        socket.data = { channel: new Channel(socket) };
      },
      data(socket, chunk) {
        for (const message of socket.data.channel.receive(chunk)) receive(socket, message, service);
      },
      drain: (socket) => socket.data.channel.flush(),
      error(socket, error) {
        log("dropped a client", error);
        socket.terminate();
      },
    },
  });
}

function receive(socket: Socket<Peer>, message: unknown, service: Service): void {
  const peer = socket.data;
  if (peer.admitted === undefined) {
    peer.channel.send(service.hello);
    peer.admitted = service.admit(message as Hello);
    if (!peer.admitted) socket.end();
  } else if (peer.admitted) {
    const request = message as Request;
    const caller = { ...request.caller, confinedAs: undefined };
    service.answer({ ...request, caller }).then((response) => peer.channel.send(response));
  }
}

export async function dispatch(methods: Methods, { id, method, params, caller }: Request): Promise<Response> {
  try {
    const declared = Object.hasOwn(methods, method) ? methods[method] : undefined;
    if (declared && !declared.confined && caller.confinedAs !== undefined) {
      throw new UserError("failed", `a sandboxed agent may talk and read, but ${method} acts outside its sandbox`, {
        fix: "ask the user to run the command, or to approve running it outside the sandbox",
      });
    }
    const parsed = declared && v.safeParse(declared.params, params);
    if (!declared || !parsed?.success) {
      throw new UserError("failed", `the room's server does not understand this ${method} call`, {
        fix: "it runs another build: `rimz reload` moves it to this one, or says why it cannot",
      });
    }
    return { result: (await declared.run(parsed.output, { id, caller })) ?? null };
  } catch (error) {
    return failureResponse(error);
  }
}

export function failureResponse(error: unknown): Response {
  if (error instanceof UserError) return { error: { kind: error.kind, message: error.message, fix: error.fix } };
  log("a call failed", error);
  const isFull = ["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(errorCode(error) ?? "");
  return {
    error: {
      kind: "failed",
      message: errorMessage(error),
      fix: isFull
        ? "free some space on the disks of the project and of RimZ's home, and check what was done before you try again"
        : "server.log in the state_dir of `rimz paths` has more",
    },
  };
}
