import { userInfo } from "node:os";
import { writeFileSync } from "atomically";
import { launcherPath, thisBuild } from "../../os/build.ts";
import type { Finding } from "../../os/doctor.ts";
import { errorMessage, UserError } from "../../os/errors.ts";
import { rimzHome } from "../../os/paths.ts";
import { findStateDirectory } from "../../room/record.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { schemas } from "../../server/features.ts";
import { plural } from "../../term/format.ts";
import { type Line, renderLine, type Style, span } from "../../term/style.ts";
import { dismissHistory, examine, type Section } from "../../upkeep/doctor/doctor.ts";
import { defineCommand, json, toggle, valued } from "../command.ts";

const GLYPHS: Record<Finding["state"], [string, Style]> = {
  ok: ["✓", { tone: "good" }],
  note: ["·", { dim: true }],
  warning: ["!", { tone: "warn", bold: true }],
  problem: ["✗", { tone: "alarm", bold: true }],
};

export const command = defineCommand({
  summary: "Check this machine and this directory's room, with a fix for each problem",
  details:
    "It starts nothing and changes nothing, so it also works when the room, tmux or the settings are broken. " +
    "Without --strict it exits 0 whatever it finds.",
  flags: {
    json,
    strict: toggle("Exit 1 if there is a problem. Warnings do not count"),
    audit: toggle("List every agent that the room has had, and not only those in trouble"),
    noLogText: toggle("Leave out what is quoted from the server's log"),
    output: valued("PATH", "Write the report to this file, without colours"),
    clear: toggle("First dismiss this room's past failures. Logs and messages stay on disk"),
  },
  examples: ["rimz doctor", "rimz doctor --json --no-log-text --output report.json"],
  async run({ strict, audit, noLogText, output, clear }, { env, cwd, root, mux, out }) {
    const directory = root ?? cwd;
    if (clear) {
      const { state, record } = findStateDirectory(rimzHome(env), resolveWorkspace(directory, env));
      if (record) dismissHistory(state);
    }
    const sections = await examine({ directory, mux, audit, withLogText: !noLogText, schemas, env });
    const report = reportJson(sections);
    const lines = [
      [span(`RimZ ${report.version}`, { bold: true }), span(` · ${report.user} · ${report.binary}`)],
      ...reportLines(sections),
    ];
    if (output === undefined) out.result(report, () => lines);
    else
      save(
        output,
        out.isJson ? JSON.stringify(report, null, 2) : lines.map((line) => renderLine(line, "none")).join("\n"),
      );
    if (strict && report.problems > 0) process.exitCode = 1;
  },
});

function save(path: string, text: string): void {
  try {
    writeFileSync(path, `${text}\n`, { timeout: 0 });
  } catch (cause) {
    throw new UserError("failed", `could not write ${path}: ${errorMessage(cause)}`, {
      fix: "name another file",
      cause,
    });
  }
}

function tally(sections: Section[], state: Finding["state"]): string[] {
  return sections.flatMap(({ title, findings }) => findings.filter((each) => each.state === state).map(() => title));
}

function reportJson(sections: Section[]) {
  const keyed = sections.map(({ title, findings, facts }) => [
    title.toLowerCase().replaceAll(" ", "_"),
    { ...facts, findings },
  ]);
  return {
    schema: "rimz.doctor.v1",
    version: thisBuild.version,
    user: userInfo().username,
    binary: launcherPath(),
    problems: tally(sections, "problem").length,
    warnings: tally(sections, "warning").length,
    ...(Object.fromEntries(keyed) as object),
  };
}

function reportLines(sections: Section[]): Line[] {
  const verdicts = (["problem", "warning"] as const).flatMap((state) => {
    const titles = tally(sections, state);
    const text = `${GLYPHS[state][0]} ${plural(titles.length, state)} in ${[...new Set(titles)].join(", ")}`;
    return titles.length > 0 ? [span(" · "), span(text, GLYPHS[state][1])] : [];
  });
  return [
    ...sections.flatMap(({ title, findings }) => [
      [],
      [span(title, { bold: true })],
      ...findings.flatMap(findingLines),
    ]),
    [],
    verdicts.length > 0 ? verdicts.slice(1) : [span("✓ everything checked is healthy", GLYPHS.ok[1])],
  ];
}

function findingLines(finding: Finding): Line[] {
  const [glyph, style] = GLYPHS[finding.state];
  const fixes = "fix" in finding ? `fix: ${finding.fix}`.split("\n") : [];
  return [[span(`  ${glyph} `, style), span(finding.text)], ...fixes.map((fix) => [span(`    ${fix}`, { dim: true })])];
}
