export interface Part {
  spec: string;
  name?: string;
  /** A linked worktree of the demo's project, on a branch of this name. */
  worktree?: string;
  prompt?: string;
}

/** The demo's agents. The first one's tab is where the user lands. */
export const CAST: Part[] = [
  {
    spec: "scripted",
    name: "rates",
    worktree: "tax-rules",
    prompt:
      "Move tax rates into the database [[tokens 43000]] [[ask Drop the old rates table?]] [[work 6]] [[say The rates are moved.]]",
  },
  {
    spec: "pair",
    worktree: "retry-queue",
    prompt:
      "Add backoff to the worker [[tokens 70000]] [[child 25 find callers]] [[work 30]] [[run git push origin retry-queue]] " +
      "[[work 8]] [[say Backoff is in, with tests.]]",
  },
  {
    spec: "scripted",
    name: "docs",
    prompt: "Document the export format [[tokens 21000]] [[say The format is documented.]]",
  },
  {
    spec: "scripted",
    name: "migrate",
    prompt: "Upgrade the database driver [[tokens 150000]] [[work 12]] [[fail API error 500: internal server error]]",
  },
];

/** The demo's `agents.toml`. */
export const DEFINITIONS = `[profiles.actor]
agent = "scripted"

[agents.teams.pair]
leader = "coder"
stages = ["Build", "Review"]
roles = [
  { role = "coder", profile = "actor", owns = ["Build"] },
  { role = "reviewer", profile = "actor", owns = ["Review"] },
]
`;

/** Scripted agents run no commands, so this makes the team's flips in their names, each when its turn has ended. */
export const PROMPTER = `rimz=$1 coder=$2 reviewer=$3
"$rimz" agents wait "$coder" &&
  RIMZ_AGENT_ID=$coder "$rimz" teams flip Review "Backoff is committed [[work 10]] [[say The change is sound.]]" &&
  "$rimz" agents wait "$reviewer" &&
  RIMZ_AGENT_ID=$reviewer "$rimz" teams record Result "The worker backs off, and the review is clear." &&
  RIMZ_AGENT_ID=$reviewer "$rimz" teams flip Done "Reviewed"`;

export const TOUR = `This is the RimZ demo. Its agents are scripted: no model is called, and
nothing of yours is read or changed.

  Click a card, or press Alt+p and then n, to go to whoever needs you.
  Answer in the agent's pane, and watch its card. Type to any agent.

  rimz agents list           the same, for scripts
  rimz agents show @rates    why it is in its status
  rimz teams show pair       a team, and the stage that it is at
  rimz agents scripted       one more agent, in this pane

Press Ctrl-b, then d, to leave. The demo is then removed.
`;
