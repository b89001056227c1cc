import type { Input } from "../adapters/composer.ts";
import { fingerprint } from "./envelope.ts";
import type { Message } from "./message.ts";
import type { Queue } from "./queue.ts";
import type { Typist } from "./typist.ts";

/** How long a draft must have stayed the same before it is set aside: in a pane with the focus, and in another. */
const STILL_MS = { attended: 5000, unattended: 400 };

/** Keeps what the user has half typed out of a message's way, and gives it back. An agent can hold one draft aside. */
export class Drafts {
  private seen: { text: string; since: number; tried?: boolean } | undefined;

  constructor(
    private readonly queue: Queue,
    private readonly id: string,
  ) {}

  /** True once the box is empty. */
  async makeRoom(typist: Typist, input: Input, { enter }: Message, isAttended: boolean): Promise<boolean> {
    const { text, canSetAside } = input;
    if (this.seen?.text !== text) this.seen = { text, since: performance.now() };
    if (text === "") return true;
    const keys = typist.composer.draft?.setAside;
    const isStill = performance.now() >= this.seen.since + STILL_MS[isAttended ? "attended" : "unattended"];
    if (this.isAside(input) || !keys || !canSetAside || !enter || !isStill || this.seen.tried) return false;
    // The user may have bound these keys to something else.
    this.seen.tried = true;
    this.queue.noteComposer(this.id, { draftAside: text });
    await typist.keys.press(...keys);
    const now = await typist.lookFor((input) => input.text === "");
    if (!("text" in now) || now.text !== "") return false;
    this.seen = undefined;
    return true;
  }

  async restore(typist: Typist, input: Input): Promise<void> {
    const { draft } = typist.composer;
    const mayBeInBox = this.queue.openFor(this.id).some(({ status, write }) => status !== "queued" && !write?.goneAt);
    if (!this.isAside(input) || mayBeInBox || input.text !== "") return;
    // Its key would put it away again, were it back just then.
    const now = draft?.returnsOnSubmit ? await typist.lookFor(({ text }) => text !== "") : input;
    if (!("text" in now) || !this.isAside(now) || now.text !== "") return;
    // Marked afterwards: after a crash the box shows whether the key was pressed.
    await typist.keys.press(...(draft?.restore ?? []));
    this.queue.noteComposer(this.id, { draftAside: undefined });
  }

  /** It no longer is once the box shows it, even if the user has gone on typing. */
  private isAside({ text }: Input): boolean {
    const { draftAside } = this.queue.composerOf(this.id);
    if (draftAside === undefined) return false;
    if (!fingerprint(text).startsWith(fingerprint(draftAside))) return true;
    this.queue.noteComposer(this.id, { draftAside: undefined });
    return false;
  }
}
