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
    spec: "scripted:coder,scripted:reviewer",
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

export const TOUR = `This is the RimZ demo. Its agents are scripted: no model is called, and
nothing of yours is read or changed.

  Click a card, or press Alt+p and then n, to go to whoever needs you.
  Answer in the agent's pane, and watch its card. Type to any agent.

  rimz agents list           the same, for scripts
  rimz agents show @rates    why it is in its status
  rimz agents scripted       one more agent, in this pane

Press Ctrl-b, then d, to leave. The demo is then removed.
`;
