import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Agent } from "../fleet/agent.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { inheritedEnv, mailboxOf } from "../launch/command.ts";
import { Mailbox, type PostedCall } from "../mailbox/mailbox.ts";
import { multiplexer } from "../mux/registry.ts";
import { listDirectory } from "../os/files.ts";
import { log } from "../os/log.ts";
import type { Env } from "../os/paths.ts";
import { startingEnvironment } from "../os/process.ts";
import { roomPaths } from "../room/paths.ts";
import type { Room } from "../room/room.ts";
import { withoutSecrets } from "../room/supervisor.ts";
import type { Service } from "../rpc/listener.ts";
import type { Request } from "../rpc/protocol.ts";

/** Keeps a mailbox for each live agent that needs one, and says in whose name its calls are made. */
export class ConfinedCallers {
  private readonly mailboxes = new Map<string, Mailbox>();
  private isDue = false;

  constructor(
    private readonly fleet: Fleet,
    private readonly room: Room,
    private readonly serversEnv: Env,
    private readonly answer: Service["answer"],
  ) {}

  start(): void {
    this.fleet.moved.on(() => {
      // Once, when the transaction is over.
      if (!this.isDue) queueMicrotask(() => this.follow());
      this.isDue = true;
    });
    this.follow();
    for (const name of listDirectory(roomPaths(this.room.state).mailboxes)) {
      if (!this.mailboxes.has(name)) this.remove(name);
    }
  }

  private follow(): void {
    this.isDue = false;
    for (const id of this.mailboxes.keys()) if (!this.fleet.live.has(id)) this.remove(id);
    for (const agent of this.fleet.live.values()) {
      const directory = this.mailboxes.has(agent.id) ? undefined : mailboxOf(agent, this.room.state);
      if (directory === undefined) continue;
      const answer = (call: PostedCall) => this.answer(this.requestOf(this.fleet.live.get(agent.id) ?? agent, call));
      try {
        this.mailboxes.set(agent.id, new Mailbox(directory, answer));
      } catch (error) {
        log(`could not open the mailbox of @${agent.petName}`, error);
      }
    }
  }

  private remove(name: string): void {
    this.mailboxes.get(name)?.close();
    this.mailboxes.delete(name);
    rm(join(roomPaths(this.room.state).mailboxes, name), { recursive: true, force: true }).catch((error) =>
      log("could not remove a mailbox", error),
    );
  }

  /** The agent chooses nothing of its caller: a directory or a variable of its own could make the server run its code. */
  private requestOf(agent: Agent, { id, method, params }: PostedCall): Request {
    // A restarted server lacks the room's environment until the next attach. The agent's launch had one as good.
    const base =
      this.room.environment ?? (agent.process && startingEnvironment(agent.process)) ?? withoutSecrets(this.serversEnv);
    const env = {
      ...inheritedEnv(base, multiplexer(this.room.record.server?.mux).paneVariables),
      ...(agent.lane !== undefined && { RIMZ_CHANNEL: agent.lane }),
    };
    // Under an id of its own choice it would be given the stored result of another's call.
    const ownId = `${agent.id}/${method}/${id}`;
    return { id: ownId, method, params, caller: { pid: 0, cwd: agent.cwd, env, confinedAs: agent.id } };
  }
}
