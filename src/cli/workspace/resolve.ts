import { basename } from "node:path";
import { rimzHome } from "../../os/paths.ts";
import { findStateDirectory } from "../../room/record.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { defineCommand, optional, toggle } from "../command.ts";

export const command = defineCommand({
  summary: "Print a directory's workspace as JSON, writing nothing",
  args: { path: optional("The directory (default: the current one)") },
  flags: { json: toggle("Accepted for symmetry: the output is always JSON") },
  run({ path }, { env, cwd, root, out }) {
    const workspace = resolveWorkspace(root ?? path ?? cwd, env);
    const { checkout } = workspace;
    out.json({
      workspace_id: workspace.id,
      project_root: workspace.root,
      cwd_project_root: checkout?.mainRoot ?? null,
      root_class: workspace.rootClass,
      worktree_root: checkout?.root ?? workspace.root,
      worktree_branch: checkout?.branch ?? null,
      session_name: basename(findStateDirectory(rimzHome(env), workspace).state),
      mux_hint: null,
    });
  },
});
