import type { Terminal } from "../test/rig/terminal.ts";

const PATIENCE_MS = 10_000;

/** Times text by the moment at which its bytes reach a terminal: there is no polling, and no emulator's delay. */
export class Stopwatch {
  private hear: ((bytes: Uint8Array) => void) | undefined;

  constructor(private readonly terminal: Terminal) {
    const { emulator } = terminal;
    const write = emulator.write.bind(emulator);
    emulator.write = (bytes: Uint8Array) => {
      this.hear?.(bytes);
      write(bytes);
    };
  }

  /** Milliseconds from calling `trigger` to the arrival of `text`, which is ASCII and is not on the screen yet. */
  async time(text: string, trigger: () => unknown): Promise<number> {
    const arrival = Promise.withResolvers<number>();
    let recent = "";
    this.hear = (bytes) => {
      const at = performance.now();
      recent = recent.slice(-text.length) + Buffer.from(bytes).toString("latin1");
      if (recent.includes(text)) arrival.resolve(at);
    };
    const timer = setTimeout(
      () => arrival.reject(new Error(`${text} never reached the terminal\n${this.terminal.screen()}`)),
      PATIENCE_MS,
    );
    try {
      const began = performance.now();
      const [at] = await Promise.all([arrival.promise, trigger()]);
      return at - began;
    } finally {
      clearTimeout(timer);
      this.hear = undefined;
    }
  }
}
