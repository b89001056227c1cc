/** One word of a tmux command line, safe from its parser. Formats inside it are still expanded where tmux does that. */
function quote(word: string): string {
  const escaped = word.replace(/[\\"$~]/g, "\\$&").replace(/\p{Cc}/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x80 ? `\\${code.toString(8).padStart(3, "0")}` : character;
  });
  return `"${escaped}"`;
}

export function commandLine(words: readonly string[]): string {
  return words.map(quote).join(" ");
}

/** Text for an argument that tmux expands as a format, where `#(…)` would run a command. */
export function literal(text: string): string {
  // `##[` is passed on whole for the style parser, so that one `#` is spelt as a format instead.
  return text.replace(/#(\[?)/g, (_, bracket) => (bracket ? "#{a:35}[" : "##"));
}

/** Several commands as a process's arguments, in which a word that ends with `;` would end its command. */
export function commandArguments(commands: readonly (readonly string[])[]): string[] {
  return commands.flatMap((words, index) => [
    ...(index > 0 ? [";"] : []),
    ...words.map((word) => word.replace(/;$/, "\\;")),
  ]);
}

/** `Ctrl+Alt+x` as tmux spells it. */
export function keyName(chord: string): string {
  return chord.replace("Ctrl+", "C-").replace("Alt+", "M-").replace("Shift+", "S-");
}

export function variableFlags(variables: Record<string, string>): string[] {
  return Object.entries(variables).flatMap(([name, value]) => ["-e", `${name}=${value}`]);
}

/** tmux escapes a name each time it is set, so one that is set again as it was listed would gather backslashes. */
export function unescapeName(name: string): string {
  return name.replace(/\\([\\$abtnvfr]|[01][0-7]{2})/g, (_, code: string) => {
    if (code.length > 1) return String.fromCharCode(Number.parseInt(code, 8));
    return "\x07\b\t\n\v\f\r"["abtnvfr".indexOf(code)] ?? code;
  });
}
