import type { Key, Screen } from "../mux/multiplexer.ts";

/** What an agent's input box holds, as far as the screen shows it. */
export interface Input {
  text: string;
  /** Its start has scrolled out of sight. */
  clipped: boolean;
  /** Whether the agent's own keys can put this draft away and bring it back whole. */
  canSetAside: boolean;
  /** The name of the conversation that it leads to, maybe cut short. */
  label?: string;
}

/** How to type a prompt into an agent. The screen answers only whether that is safe, and never sets a status. */
export interface Composer {
  /** Undefined unless keys would go to the input box: not in a dialog, a picker, a shell mode or during start-up. */
  read(screen: Screen): Input | undefined;
  /** Cuts a text into pastes that the agent takes as they are. By default it is one. */
  pieces?(text: string, screenRows: number): string[];
  /** What the box shows in place of a long paste, and whether these pieces can be shown so. */
  fold?: { placeholder: RegExp; applies(pieces: readonly string[], screenRows: number): boolean };
  /** The longest prompt, in characters. */
  maxLength?: number;
  draft?: { setAside: Key[]; restore: Key[]; returnsOnSubmit: boolean };
  compact?: { command: string; takesInstruction: boolean };
}

/** A screen's rows without their colours, and with dim text, which is a hint and no input, blanked. */
export function solidRows({ lines }: Screen): string[] {
  let dim = false;
  return lines.map((line) =>
    line
      .split("\x1b[")
      .map((part, index) => {
        const [sequence = "", codes] = (index > 0 && /^([\d;:]*)m/.exec(part)) || [];
        // The numbers after 38, 48 and 58 are a colour.
        for (const code of codes?.replace(/[345]8;(5;\d+|2;\d+;\d+;\d+)/g, "39").split(";") ?? []) {
          if (["", "0", "2", "22"].includes(code)) dim = code === "2";
        }
        const text = Bun.stripANSI(part.slice(sequence.length));
        return dim ? " ".repeat(text.length) : text;
      })
      .join("")
      .trimEnd(),
  );
}
