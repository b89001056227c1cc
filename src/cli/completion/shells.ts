import { plainLine, plainText } from "../../term/sanitize.ts";
import bashScript from "./scripts/bash.sh" with { type: "text" };
import fishScript from "./scripts/fish.fish" with { type: "text" };
import zshScript from "./scripts/zsh.zsh" with { type: "text" };
import { escapeInside, splitTyped } from "./words.ts";

export interface Candidate {
  value: string;
  help?: string | undefined;
}

interface Shell {
  script: string;
  /** From what the script passes: the words after `rimz` up to the cursor, and how to write a candidate for it. */
  read(args: string[]): { words: string[]; write(candidate: Candidate): string };
}

const HELP_LENGTH = 72;

export const SHELLS: Record<string, Shell> = {
  bash: {
    script: bashScript,
    // bash inserts a reply as it is, in place of only the part after the last `=`, `:` or open quote.
    read([line = "", replaced = ""]) {
      const { words, quote, escaping } = splitTyped(line);
      const typed = words.at(-1) ?? "";
      const kept = escaping ? replaced.slice(0, -1) : replaced;
      return { words: words.slice(1), write: ({ value }) => kept + escapeInside(value.slice(typed.length), quote) };
    },
  },
  zsh: {
    script: zshScript,
    read: (words) => ({
      words,
      write: ({ value, help }) => `${value.replace(/[\\:]/g, "\\$&")}${described(":", help)}`,
    }),
  },
  fish: {
    script: fishScript,
    read: (args) => ({
      words: [...args.slice(0, -1), splitTyped(args.at(-1) ?? "").words.join(" ")],
      write: ({ value, help }) => `${value}${described("\t", help)}`,
    }),
  },
};

/** A name with a control character cannot be shown, and with it removed would be another name. */
export function isTypable({ value }: Candidate): boolean {
  return /^[^\t\n]+$/.test(value) && plainText(value) === value;
}

function described(separator: string, help: string | undefined): string {
  return help ? separator + Bun.sliceAnsi(plainLine(help), 0, HELP_LENGTH, "…") : "";
}
