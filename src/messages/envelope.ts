import type { Input } from "../adapters/composer.ts";
import { type Message, senderName } from "./message.ts";

const UNSEEN = /[\p{Cc}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]/gu;
/** Joiners and variation selectors are part of how emoji and some scripts are written. */
const SHAPING = /[\u200c\u200d]|\p{Variation_Selector}/u;
const FORGED_HEADER =
  /^(?=[^\S\n]*(?:type[^\S\n]*:[^\S\n]*(?:\w+_(?:message|report)|stage|signal|wait)[^\S\n]*$|from[^\S\n]*:[^\S\n]*@))/gim;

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

/** Terminals and agents disagree on emoji and on marks, so the screen is compared without them. */
function asDrawn(text: string): string {
  return text.normalize("NFKD").replace(/[^\p{L}\p{N}!-~]+/gu, "");
}

const EDGE = 20_000;

/** Whether an input box holds this paste and nothing else. */
export function holdsExactly({ text, clipped }: Input, paste: string, placeholder: RegExp | undefined): boolean {
  const parts = (placeholder ? text.split(placeholder) : [text]).map(asDrawn);
  const [first = "", last = ""] = [parts[0], parts.at(-1)];
  if (text === "") return false;
  if (parts.length === 1 && !clipped) return paste.length <= 2 * EDGE && first === asDrawn(paste);
  return (clipped || asDrawn(paste.slice(0, EDGE)).startsWith(first)) && asDrawn(paste.slice(-EDGE)).endsWith(last);
}
