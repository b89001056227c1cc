import type { MessageJson } from "../../src/messages/json.ts";
import type { TestRoom } from "./room.ts";
import type { RunOptions } from "./sandbox.ts";
import { until } from "./wait.ts";

/** A message that was sent with `rimz message`. */
export class Sent {
  readonly id: string;

  constructor(
    private readonly room: TestRoom,
    readonly receipt: string,
  ) {
    this.id = /msg_\w+/.exec(receipt)?.[0] ?? "";
  }

  show() {
    return this.room.json(["message", "show", this.id]);
  }

  async status(): Promise<MessageJson["status"]> {
    return (await this.show()).message.status;
  }

  async becomes(status: MessageJson["status"], timeout?: number): Promise<void> {
    await this.until(`be ${status}`, (shown) => shown.message.status === status, timeout);
  }

  async isBlockedBy(verdict: RegExp): Promise<void> {
    await this.until(`be blocked by ${verdict}`, (shown) => verdict.test(shown.delivery?.verdict ?? ""));
  }

  private async until(what: string, matches: (shown) => boolean, timeout?: number): Promise<void> {
    const describe = async () =>
      `${await this.room.ok(["message", "show", this.id])}`.slice(-1500) + (await this.room.describe());
    await until(`${this.id} to ${what}`, async () => matches(await this.show()), { describe, timeout, every: 50 });
  }
}

export async function send(room: TestRoom, args: string[], options: RunOptions = {}): Promise<Sent> {
  return new Sent(room, await room.ok(["message", ...args], options));
}

export function fromUser(text: string): string {
  return `Type: USER_MESSAGE\nFrom: @user\nContent:\n${text}`;
}
