import { formatMoment } from "../../term/format.ts";
import { plainText } from "../../term/sanitize.ts";
import { gap, type Line, type Style, span } from "../../term/style.ts";
import type { EntryJson } from "../../transcript/json.ts";

const ASKS = { question: "asks", permission: "asks permission", plan: "proposes a plan" };
const BAR = span("│ ", { dim: true });
const CHOSEN: Style = { tone: "good" };

/** Each thread together, at the place of its first entry. An answer goes into its ask. */
export function inThreads(entries: readonly EntryJson[]): EntryJson[] {
  const ids = new Set(entries.map(({ id }) => id));
  const answers = new Map(entries.map(({ answer_to, answers }) => [answer_to, answers]));
  const merged = entries
    .filter(({ answer_to }) => answer_to === undefined || !ids.has(answer_to))
    .map((entry) => (entry.kind === "ask" ? { ...entry, answers: answers.get(entry.id) } : entry));
  return [...Map.groupBy(merged, ({ id, thread }) => thread ?? id).values()].flat();
}

export function headOf({ kind, ask, from, to, at, delivered_at }: EntryJson, zone: string | undefined): Line {
  const action = kind === "ask" && ask ? ` ${ASKS[ask]}` : to ? ` → ${to}` : "";
  const time = formatMoment(Date.parse(delivered_at ?? at), Date.now(), zone);
  return [
    span(from, { bold: true, tone: from === "user" ? "accent" : undefined }),
    span(action),
    span(`  ${time}`, { dim: true }),
  ];
}

/** Turns entries into lines. It remembers the thread that it is in, so that a stream goes on where it stopped. */
export class Conversation {
  private thread: number | undefined;

  constructor(private readonly options: { flat: boolean; zone?: string | undefined }) {}

  lines(entries: readonly EntryJson[]): Line[] {
    return entries.flatMap((entry) => {
      const follows = !this.options.flat && entry.thread !== undefined && entry.thread === this.thread;
      const space = this.thread === undefined || follows ? [] : [[]];
      this.thread = entry.thread ?? entry.id;
      const lines = [headOf(entry, this.options.zone), ...bodyOf(entry).map((line) => [gap(2), ...line])];
      return [...space, ...(follows ? lines.map((line) => [BAR, ...line]) : lines)];
    });
  }
}

function bodyOf({ kind, text, error, questions, answers = [], stage }: EntryJson): Line[] {
  if (stage) {
    const [note = [], ...more] = textLines(text);
    const change = [stage.from ?? [], stage.to].flat().join(" → ");
    return [[span(`⇢ ${change}  `, { tone: "meta", bold: true }), ...note], ...more];
  }
  const choices = (some: string[]): Line[] => some.flatMap((answer) => textLines(`● ${answer}`, CHOSEN));
  if (kind === "answer") return choices(answers);
  if (!questions?.length)
    return [...textLines(text), ...choices(answers), ...textLines(error ? `✗ ${error}` : "", { tone: "alarm" })];
  return questions.flatMap(({ question, options, multi_select }, at) => {
    const answer = answers[at];
    let rest = answer === undefined ? "" : `, ${answer}, `;
    const listed = options.flatMap(({ label }) => {
      const isChosen = multi_select ? rest.includes(`, ${label}, `) : answer === label;
      if (isChosen) rest = rest.replace(`, ${label}, `, ", ");
      return isChosen ? choices([label]) : textLines(`○ ${label}`);
    });
    const ownWords = rest.slice(2, -2);
    return [...textLines(question), ...listed, ...choices(ownWords ? [ownWords] : [])];
  });
}

function textLines(text: string, style?: Style): Line[] {
  const plain = plainText(text).replaceAll("\t", "    ").trimEnd();
  return plain === "" ? [] : plain.split("\n").map((line) => [span(line, style)]);
}
