import { type Message, senderName } from "./message.ts";

const UNSEEN = /[\p{Cc}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]/gu;
/** Joiners and variation selectors are part of how emoji and some scripts are written. */
const SHAPING = /[\u200c\u200d]|\p{Variation_Selector}/u;
const GAP = String.raw`(?:[^\S\n]|\p{Default_Ignorable_Code_Point})*`;
const FORGED_HEADER = new RegExp(
  String.raw`^(?=${GAP}(?:type${GAP}:${GAP}(?:\w+_(?:message|report)|stage|signal|wait)${GAP}$|from${GAP}:${GAP}@))`,
  "gimu",
);

/** Whether a text that is sent with no header would run one of the agent's own commands. */
export function isCommand(text: string): boolean {
  return /^\s*\/[\w:-]+(\s|$)/.test(text);
}

/** Spells out what a terminal would obey or an agent would drop, such as the escape that ends a paste. */
function asText(text: string): string {
  return text
    .toWellFormed()
    .replace(/\r\n?/g, "\n")
    .replace(UNSEEN, (character: string, at: number, whole: string) => {
      if (character === "\n" || character === "\t") return character;
      if (SHAPING.test(character) && (whole.charCodeAt(at - 1) > 0x7f || whole[at + 1] === "\u20e3")) return character;
      const code = character.codePointAt(0) ?? 0;
      return code < 0x80 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u{${code.toString(16)}}`;
    });
}

/** One message as its agent reads it. */
export function envelope({ sender, header, body }: Pick<Message, "sender" | "header" | "body">, text: string): string {
  if (body === "command") return asText(text).trim();
  const content = asText(text).replace(FORGED_HEADER, "> ");
  if (!header) return content;
  const type = sender.origin === "harness" ? sender.type : sender.origin === "agent" ? "AGENT_MESSAGE" : "USER_MESSAGE";
  return `Type: ${type}\nFrom: ${asText(senderName(sender))}\nContent:\n${content}`;
}

/**
 * What is pasted. A space at the start keeps a `!` from running a shell command. One at the end closes the picker of
 * an `@word` or a `$word`, and keeps a backslash from swallowing the Enter.
 */
export function pasteText(envelopes: readonly string[]): string {
  return `${envelopes.join("\n\n").replace(/^(?=[!#&?])/, " ")} `;
}

/** What is left of a text after all that agents change in one: its white space, and how accents are encoded. */
export function fingerprint(text: string): string {
  return text
    .replace(/<\/?pasted_content[^>\n]*>/g, "")
    .normalize("NFC")
    .replace(/[\s\p{Default_Ignorable_Code_Point}]+/gu, "");
}
