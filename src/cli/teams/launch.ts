import { UserError } from "../../os/errors.ts";
import { shellLine } from "../../os/shell.ts";
import { openCatalogue } from "../agents/catalogue.ts";
import { background, isolation, placeFlags, splitTarget } from "../agents/launch-flags.ts";
import { startSessions } from "../agents/start.ts";
import { defineCommand, optional, toggle } from "../command.ts";
import type { Context } from "../context.ts";

/** As a whole prompt, each of these is surely a command in the wrong place. */
const VERBS = /^(list|ls|show|inspect|profiles|resume|focus|stop|restart|wait|record|flip|install)$/;

export const command = defineCommand({
  summary: "Launch a team, and give its leader the prompt",
  details:
    "If the team runs there already, its leader gets the prompt as a message. If it has run in that worktree before, " +
    "you are asked whether to resume it. To set a model or a mode, or to launch one role, use `rimz agents`.",
  args: { team: optional("The team, or TEAM#WORKTREE"), prompt: optional("The task") },
  flags: { ...placeFlags, isolation, bg: background, newTab: toggle("Open a new tab, even for one agent") },
  dashedText: true,
  examples: [
    'rimz teams forge -w rate-limits "add rate limiting"',
    "rimz teams forge#rate-limits --fresh",
    "rimz teams peer --channel triage",
  ],
  async run({ team, prompt, bg, newTab, ...flags }, context) {
    if (!team) {
      throw new UserError("usage", "say which team", {
        fix: "`rimz teams list` lists them, and `rimz teams --help` the commands",
      });
    }
    const { spec, worktree } = splitTarget(team, flags);
    const isExplicit = process.argv.slice(0, process.argv.indexOf(team)).includes("launch");
    requireTeam(spec, context, isExplicit);
    if (!isExplicit && prompt !== undefined && VERBS.test(prompt)) {
      throw new UserError("usage", `'${prompt}' would be ${spec}'s prompt`, {
        fix: `did you mean \`rimz teams ${prompt} ${shellLine([team])}\`? To send it, use \`rimz teams launch\``,
      });
    }
    const { channel, description, detach } = flags;
    await startSessions(
      {
        ...{ spec, prompt, args: [], channel, description, detach, isolation: flags.isolation },
        ...{ placement: newTab ? "tab" : undefined, background: bg, interactive: context.interactive },
      },
      { ...flags, worktree },
      context,
    );
  },
});

/** Without the word `launch`, a name that is no team's may as well be a mistyped command. */
export function requireTeam(name: string, context: Context, isExplicit: boolean): void {
  const { catalogue } = openCatalogue(context);
  if (catalogue.team(name)) return;
  const teams = catalogue.teams().map((team) => team.name);
  if (teams.includes(name.split(".")[0] ?? ""))
    throw new UserError("failed", `${name} is one role of a team`, { fix: `launch it with \`rimz agents ${name}\`` });
  throw new UserError(isExplicit ? "failed" : "usage", `'${name}' is no team${isExplicit ? "" : " and no command"}`, {
    fix: `teams: ${teams.join(", ")}${isExplicit ? "" : `\ncommands: launch, ${VERBS.source.slice(2, -2).replaceAll("|", ", ")}`}`,
  });
}
