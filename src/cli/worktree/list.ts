import { tilde } from "../../os/paths.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { listTrees } from "../../worktrees/list.ts";
import { RoomLink } from "../../worktrees/room-link.ts";
import { defineCommand, json } from "../command.ts";
import { repositoryOf } from "./repository.ts";

const HEADINGS = ["WORKTREE", "BRANCH", "AGENTS", "DIRTY", "MERGED", "PATH"];

export const command = defineCommand({
  summary: "List the worktrees that RimZ made",
  aliases: ["ls"],
  flags: { json },
  async run(_, context) {
    const { out, env } = context;
    const repository = repositoryOf(context);
    const trees = await listTrees(repository);
    if (out.isJson) return out.json(trees.map(({ isAtBase: _, ...tree }) => tree));
    if (trees.length === 0) return out.note("No worktrees yet. Make one with `rimz worktree new NAME`.");
    // A sandboxed agent may not ask the room, and the rest of the list does not depend on it.
    const agents = await new RoomLink(repository).agentsIn(trees.map(({ path }) => path)).catch(() => undefined);
    const rows = trees.map(({ name, branch, dirty, landed, isAtBase, path }, index) => [
      span(name, { bold: true }),
      span(branch ?? "(detached)"),
      span(agents ? agents[index]?.map((handle) => handle.replace(/#.*/, "")).join(",") || "-" : "?"),
      dirty ? span("yes", { tone: "warn" }) : span(dirty === null ? "?" : "no"),
      span(landed === null ? "?" : landed ? (isAtBase ? "-" : "yes") : "pending"),
      span(tilde(path, env)),
    ]);
    out.print(table([HEADINGS.map((text) => span(text, { dim: true })), ...rows]));
  },
});
