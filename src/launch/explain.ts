import type { Agent } from "../fleet/agent.ts";
import { multiplexer } from "../mux/registry.ts";
import type { Env } from "../os/paths.ts";
import type { Caller } from "../rpc/protocol.ts";
import { arrivalOf } from "./arrival.ts";
import { checkLaunch, wantsEmpty } from "./check.ts";
import { agentCommand } from "./command.ts";
import { modeOf } from "./limits.ts";
import type { Preparer } from "./prepare.ts";
import type { LaunchRequest } from "./request.ts";
import type { AgentSeat } from "./seat.ts";
import { tempVariables } from "./temp-unit.ts";

const HIDDEN = "<hidden>";
const SECRET_NAME = /key|token|secret|passw|credential|auth|cookie/i;
/** Any shorter, and hiding a value would blank out ordinary words. */
const SHORTEST_SECRET = 6;
const VALUE = String.raw`("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,}\]]+)`;
const SECRET_SETTING = new RegExp(
  String.raw`((?:key|token|secret|password|credentials?|authorization)"?\s*[=:]\s*)${VALUE}`,
  "gi",
);
/** The variables and headers of a settings file that has been folded into an argument. */
const SECRET_TABLE = /((?:env|headers)"?\s*[=:]\s*)\{(?:"(?:[^"\\]|\\.)*"|[^"}])*\}/gi;

/** Blanks out the given values, and whatever is set under a name that sounds secret. */
export function redacted(words: readonly string[], secrets: readonly string[]): string[] {
  const known = secrets.filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  return words.map((word, index) => {
    const flag = words[index - 1] ?? "";
    if (/^--[\w-]+$/.test(flag) && SECRET_NAME.test(flag) && !word.startsWith("-")) return HIDDEN;
    const plain = known.reduce((text, secret) => text.replaceAll(secret, HIDDEN), word);
    return plain.replace(SECRET_TABLE, `$1${HIDDEN}`).replace(SECRET_SETTING, `$1${HIDDEN}`);
  });
}

/** What a launch would run. It makes the launch's own refusals, and starts and records nothing. */
export function explainLaunch(parts: Preparer, request: LaunchRequest, caller: Caller) {
  const checked = checkLaunch(parts, request, caller, "session");
  const { paneVariables } = multiplexer(parts.room.record.server?.mux);
  const explainAgent = (seat: AgentSeat) => {
    const { kind, profile = null, model = null, effort = null } = seat.settings;
    const project = checked.variables.get(kind) ?? {};
    const env = { ...checked.env, ...project };
    const agent = { ...arrivalOf(parts, checked, seat, ""), id: "<id>", petName: "<pet-name>" } as Agent;
    const command = agentCommand(parts, seat, agent, env, tempVariables(parts, agent, env).variables);
    const secretNames = Object.keys(env).filter((name) => name in project || SECRET_NAME.test(name));
    const hide = (words: string[]) =>
      redacted(
        words,
        secretNames.flatMap((name) => env[name] ?? []),
      );
    const final: Env = { ...env, ...command.variables };
    const changed = Object.keys(final).filter((name) => final[name] !== caller.env[name]);
    const shown = (name: string) => (secretNames.includes(name) ? HIDDEN : hide([final[name] ?? ""]).join());
    const [replaced = "", appended = ""] = hide([command.parts.files[0]?.text ?? "", command.instructions]);
    return {
      ...{ cell: seat.word, role: seat.role ?? null, kind, profile, model, effort, mode: modeOf(seat) ?? null },
      cwd: wantsEmpty(seat, request) ? null : checked.cwd,
      argv: hide(command.argv),
      env: {
        set: Object.fromEntries(changed.sort().map((name) => [name, shown(name)])),
        unset: Object.keys(caller.env).filter((name) => !(name in final) && !paneVariables.includes(name)),
      },
      system_prompt: replaced || null,
      appended_prompt: appended,
      prompt: seat.prompt ?? null,
    };
  };
  const seats = checked.columns.flat();
  return {
    agents: seats.filter((seat) => seat.type === "agent").map(explainAgent),
    programs: seats.flatMap((seat) =>
      seat.type === "program" ? { cell: seat.word, argv: redacted(seat.argv, []) } : [],
    ),
    warnings: checked.warnings,
  };
}
