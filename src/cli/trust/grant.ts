import { folderKinds, installedFolderKinds } from "../../adapters/folder-trust.ts";
import { UserError } from "../../os/errors.ts";
import type { Env } from "../../os/paths.ts";
import { forgetDeclines, grantProject } from "../../trust/decisions.ts";
import { pendingChanges } from "../../trust/diff.ts";
import { readProject } from "../../trust/project.ts";
import { defineCommand, json, maybeValued } from "../command.ts";
import { refuseAgent } from "../config/user-only.ts";
import { agentsFolder, printAgents, printJson, printProject, rootOf } from "./report.ts";

export const command = defineCommand({
  summary: "Trust this project's config as it is now",
  details:
    "It prints what is newly covered. On a terminal it then offers to trust the folder in the agents' own settings, " +
    "showing each edit first. An agent cannot run it.",
  flags: {
    agents: maybeValued("KIND,…", "separate", "Trust the folder for these agents, or all on PATH, without asking"),
    json,
  },
  examples: ["rimz trust grant", "rimz trust grant --agents claude,codex"],
  async run({ agents }, context) {
    const { env, out, interactive } = context;
    const kinds = chosenKinds(agents, env);
    await refuseAgent(context, "grant trust");
    const root = rootOf(context);
    const before = readProject(root, env);
    const [project, changes] = [grantProject(before, env), pendingChanges(before)];
    forgetDeclines(root, env);
    if (!out.isJson) printProject(project, changes, context);

    const { askFolderTrust, planFolders, writeFolder } = await import("./folders.ts");
    const folder = agentsFolder(root, context);
    if (agents !== undefined) {
      for (const kind of kinds) await writeFolder(kind, folder, context);
    } else if (interactive && !out.isJson) {
      await askFolderTrust(await planFolders(kinds, folder, context), folder, context);
    }

    const shown = [...new Set([...installedFolderKinds(env), ...kinds])];
    if (out.isJson) printJson(project, before.state === "stale" ? changes : undefined, shown, context);
    else printAgents(root, shown, context);
  },
});

function chosenKinds(named: string | true | undefined, env: Env): string[] {
  if (typeof named !== "string") return installedFolderKinds(env);
  const kinds = [...new Set(named.split(",").map((kind) => kind.trim()))];
  const unknown = kinds.find((kind) => !folderKinds.includes(kind));
  if (unknown === undefined) return kinds;
  throw new UserError("usage", `'${unknown}' is not an agent that asks for trust in a folder`, {
    fix: `name any of: ${folderKinds.join(",")}`,
  });
}
