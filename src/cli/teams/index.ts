import { UserError } from "../../os/errors.ts";
import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Launch, inspect and drive teams",
  details: "`rimz teams TEAM [PROMPT]` is short for `rimz teams launch TEAM [PROMPT]`: see `rimz teams launch --help`.",
  examples: ['rimz teams forge -w feat-x "add rate limiting"', "rimz teams list", "rimz teams wait forge#feat-x"],
  defaultVerb: "launch",
  headings: {
    See: ["list", "show", "wait"],
    Drive: ["focus", "stop", "restart", "flip", "record"],
    Start: ["launch", "resume", "profiles"],
    Define: ["install"],
  },
  verbs: {
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
    wait: () => import("./wait.ts"),
    focus: () => import("./focus.ts"),
    stop: () => import("./stop.ts"),
    restart: () => import("./restart.ts"),
    flip: () => import("./flip.ts"),
    record: () => import("./record.ts"),
    launch: () => import("./launch.ts"),
    resume: () => import("./resume.ts"),
    profiles: () => import("./profiles.ts"),
    install: () => import("./install.ts"),
  },
  checkShortForm(words, help) {
    const [team] = words.filter((word) => word !== "--json");
    const own = words.slice(0, words.includes("--") ? words.indexOf("--") : undefined);
    if (own.includes("--json")) {
      const verb = team && !team.startsWith("-") ? `show ${team}` : "list";
      throw new UserError("usage", "a launch has no JSON form", { fix: `to look, run \`rimz teams ${verb} --json\`` });
    }
    if (!team && words.length <= 1)
      throw new UserError("usage", "to see the teams, run `rimz teams list`", { fix: `\n${help().trimEnd()}` });
  },
};
