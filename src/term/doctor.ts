import { type Checked, note, ok, warning } from "../os/doctor.ts";
import type { Env } from "../os/paths.ts";

export function checkTerminal({ TERM = "", COLORTERM = "", NO_COLOR }: Env): Checked {
  const depth = /^(truecolor|24bit)$/.test(COLORTERM)
    ? "truecolor"
    : /256|direct|kitty|alacritty|ghostty|foot/.test(TERM)
      ? "256"
      : "basic";
  const facts = { term: TERM || null, color_depth: depth };
  if (TERM === "" || TERM === "dumb") return { findings: [note("no terminal")], facts };
  const findings = [
    depth === "basic"
      ? warning(`${TERM} announces fewer than 256 colours`, "if your terminal has them, set TERM=xterm-256color")
      : ok(`${TERM}, ${depth === "256" ? "256 colours" : depth}`),
  ];
  return { findings: NO_COLOR ? [...findings, note("NO_COLOR turns colours off")] : findings, facts };
}
