const FLIP =
  /^@\S+ (?:(?:opened|flipped) the stage .+?\. (.+?) is yours|re-opened (.+?)\. It is still yours): pick it up/;
const REWAKE = /^The team resumed at stage (.+?), which is yours\./;
const NOTE = /\sNote: (.*?)(?:\s+Your report goes in .*)?$/s;

/** The stage and the note of a text from `notices.ts`, which may have been cut short. Undefined for any other text. */
export function noticeGist(text: string): string | undefined {
  const [, opened, reopened] = FLIP.exec(text) ?? REWAKE.exec(text) ?? [];
  const [stage, note] = [opened ?? reopened, NOTE.exec(text)?.[1]?.trim()];
  return stage && (note ? `${stage}: ${note}` : stage);
}
