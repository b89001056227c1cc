import { renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileSync } from "atomically";
import { UserError } from "../os/errors.ts";
import { makeDirectory, readText } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { shellLine } from "../os/shell.ts";
import envScript from "./shell-path/env.sh" with { type: "text" };
import pathScript from "./shell-path/path.sh" with { type: "text" };
import promptScript from "./shell-path/prompt.sh" with { type: "text" };
import zshScript from "./shell-path/startup.zsh" with { type: "text" };
import fishScript from "./shell-path/vendor.fish" with { type: "text" };

/** Where a room keeps its start-up files. The name also tells any room's variables from the user's own. */
const FOLDER = "pane-shells";
const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
const DEFAULT_DATA_DIRS = "/usr/local/share:/usr/share";

/**
 * Makes `rimz` mean `launcher` in every shell that is started with the returned variables.
 *
 * PATH alone cannot: /etc/profile resets it, tmux takes a new pane's from the calling client, and the user's start-up
 * files put other directories first. So each shell gets a hook that runs after those files and chains to the user's.
 */
export function preparePaneShells(directory: string, launcher: string, env: Env): Record<string, string> {
  if (directory.includes(":")) {
    throw new UserError("failed", `${directory} cannot go on PATH, because it has a colon in it`, {
      fix: "set RIMZ_HOME to a path without one",
    });
  }
  writePaneShells(directory, launcher);
  return paneVariables(directory, env);
}

/** Shells that are already open follow too, since they find `rimz` through these files. */
export function writePaneShells(directory: string, launcher: string): void {
  makeDirectory(roomBin(directory));
  replaceLink(join(roomBin(directory), "rimz"), launcher);
  for (const [name, text] of Object.entries(startupFiles(directory))) {
    const file = join(directory, FOLDER, name);
    makeDirectory(dirname(file));
    if (readText(file) !== text) writeFileSync(file, text, { mode: 0o600, fsync: false });
  }
}

export function roomBin(directory: string): string {
  return join(directory, "bin");
}

/** In one step, so that the link is never missing. */
export function replaceLink(link: string, target: string): void {
  const draft = join(dirname(link), `.${crypto.randomUUID()}`);
  symlinkSync(target, draft);
  renameSync(draft, link);
}

function startupFiles(directory: string): Record<string, string> {
  const room = `_rimz_room=${shellLine([directory])}`;
  const zsh = (name: string): string => `${room} _rimz_file=${name}\n${zshScript}`;
  return {
    "path.sh": `${room}\n${pathScript}`,
    "env.sh": `${room} _rimz_file=\${RIMZ_USER_ENV-}\n${envScript}`,
    "bash-env.sh": `${room} _rimz_file=\${RIMZ_USER_BASH_ENV-}\n${envScript}`,
    "prompt.sh": `_rimz_status=$? ${room} _rimz_hook=${shellLine([source(directory, "prompt.sh")])}\n${promptScript}`,
    ".zshenv": zsh(".zshenv"),
    ".zprofile": zsh(".zprofile"),
    ".zlogin": zsh(".zlogin"),
    "fish/vendor_conf.d/rimz-room.fish": fishScript,
  };
}

function paneVariables(directory: string, env: Env): Record<string, string> {
  const [bin, folder] = [roomBin(directory), join(directory, FOLDER)];
  const isOurs = (value: string): boolean => value.includes(`/${FOLDER}`);
  const usersOwn = (name: string): string => (isOurs(env[name] ?? "") ? env[`RIMZ_USER_${name}`] : env[name]) ?? "";
  // Shells expand ENV and BASH_ENV as if in double quotes.
  const expandsTo = (name: string): string => join(folder, name).replace(/[$`\\]/g, "\\$&");

  const dataDirs = (env.XDG_DATA_DIRS || DEFAULT_DATA_DIRS).split(":");
  const roomBins = [bin, ...dataDirs.filter(isOurs).map((other) => join(other, "../bin"))];
  const path = (env.PATH || DEFAULT_PATH).split(":").filter((entry) => !roomBins.includes(entry));
  return {
    PATH: [bin, ...path].join(":"),
    // Interactive sh, dash and ksh.
    ENV: expandsTo("env.sh"),
    RIMZ_USER_ENV: usersOwn("ENV"),
    // bash with no prompt, such as the `bash -lc` of an agent's tool call.
    BASH_ENV: expandsTo("bash-env.sh"),
    RIMZ_USER_BASH_ENV: usersOwn("BASH_ENV"),
    // Interactive bash. The function is for a .bashrc that overwrites PROMPT_COMMAND.
    PROMPT_COMMAND: [usersOwn("PROMPT_COMMAND"), source(directory, "prompt.sh")].filter(Boolean).join("\n"),
    RIMZ_USER_PROMPT_COMMAND: usersOwn("PROMPT_COMMAND"),
    "BASH_FUNC_rimz%%": `() { ${source(directory, "path.sh")}; command rimz "$@"; }`,
    ZDOTDIR: folder,
    RIMZ_USER_ZDOTDIR: usersOwn("ZDOTDIR"),
    // fish.
    XDG_DATA_DIRS: [...dataDirs.filter((entry) => !isOurs(entry)), folder].join(":"),
  };
}

function source(directory: string, name: string): string {
  return shellLine([".", join(directory, FOLDER, name)]);
}
