import { basename, join } from "node:path";
import { configFile } from "../../config/files.ts";
import { rimzHome, runtimeRoot } from "../../os/paths.ts";
import { roomPaths, runtimeDirectory, socketPath } from "../../room/paths.ts";
import { findStateDirectory } from "../../room/record.ts";
import { resolveWorkspace } from "../../room/workspace.ts";
import { span } from "../../term/style.ts";
import { table } from "../../term/table.ts";
import { defineCommand, json } from "../command.ts";

export const command = defineCommand({
  summary: "Show where RimZ keeps its files, creating none",
  flags: { json },
  run(_, { env, cwd, root, out }) {
    const home = rimzHome(env);
    const workspace = resolveWorkspace(root ?? cwd, env);
    const { state } = findStateDirectory(home, workspace);
    const paths = {
      home,
      config: configFile("config", env),
      theme: configFile("theme", env),
      loop_config: configFile("loop", env),
      remote: configFile("remote", env),
      agents_home: env.RIMZ_AGENTS_HOME || home,
      workspace_id: workspace.id,
      project_root: workspace.root,
      workspace_dir: basename(state),
      state_dir: state,
      room_tmp: roomPaths(state).temp,
      shared: roomPaths(state).shared,
      out: roomPaths(state).out,
      runtime_root: runtimeRoot(env),
      runtime_dir: runtimeDirectory(state, env),
      socket: socketPath(state, env),
      ...Object.fromEntries(["logs", "loops", "web", "accounts", "cache"].map((name) => [name, join(home, name)])),
      builds: env.RIMZ_BUILDS || join(home, "builds"),
    };
    out.result({ schema: "rimz.paths.v2", ...paths }, () =>
      table(Object.entries(paths).map(([key, path]) => [span(key, { dim: true }), span(path)])),
    );
  },
});
