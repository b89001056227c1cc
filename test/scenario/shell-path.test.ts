import { describe, expect, test } from "bun:test";
import { existsSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { preparePaneShells } from "../../src/room/shell-path.ts";
import { missing } from "../rig/programs.ts";
import { Sandbox } from "../rig/sandbox.ts";
import { until } from "../rig/wait.ts";

const HOME = "my app.v2 it's $5";
/** `env` finds its program on the PATH that it inherits, whatever functions the shell has. */
const BY_CHILD = "env rimz";
const SHADOW = 'export PATH="$HOME/other:$PATH"\n';

/** A user who has another `rimz` in ~/other, and the given files and variables. */
function user(sandbox: Sandbox, files: Record<string, string>, variables: Record<string, string> = {}) {
  const home = join(sandbox.home, HOME);
  for (const [name, text] of Object.entries(files)) sandbox.write(join(home, name), text);
  sandbox.write(join(home, "other/rimz"), "#!/bin/sh\necho other\n", 0o755);
  const launcher = sandbox.write(join(home, "package/rimz"), "#!/bin/sh\necho ours\n", 0o755);
  const own = Object.entries(variables).map(([name, value]) => [name, value.replace("~", () => home)]);
  const outside = { ...sandbox.env, HOME: home, ...Object.fromEntries(own) };
  return { home, outside, inside: preparePaneShells(join(home, "room"), launcher, outside) };
}

/** Opens a tab from a client outside the session, and gives a function that types a line there and gives its output. */
async function openPane(sandbox: Sandbox, shell: string, account: ReturnType<typeof user>, ...command: string[]) {
  const variables = Object.entries(account.inside).flatMap(([name, value]) => ["-e", `${name}=${value}`]);
  const env = { ...account.outside, SHELL: Bun.which(shell) };
  const started = await sandbox.run(["tmux", "new-session", "-d", "-x", "200", ...variables, "cat", "-"], { env });
  expect(started).toMatchObject({ exitCode: 0 });
  const pane = await sandbox.tmux("new-window", "-P", "-F", "#{pane_id}", "-c", sandbox.project, ...command);
  const screen = () => sandbox.tmux("capture-pane", "-p", "-t", pane);
  let count = 0;
  return async (line: string) => {
    const file = join(sandbox.project, `out${count++}`);
    await sandbox.tmux("send-keys", "-t", pane, `${line} >${file}.part 2>&1; mv ${file}.part ${file}`, "Enter");
    await until(`the output of ${line}`, () => existsSync(file), { describe: screen });
    expect(await screen()).not.toMatch(/not found|no such file|error|not set/i);
    return sandbox.read(file).trim();
  };
}

const SHELLS = {
  bash: { ".bash_profile": `${SHADOW}export SEEN=yes` },
  dash: { ".profile": `${SHADOW}export SEEN=yes` },
  zsh: { ".zshenv": "setopt nounset", ".zprofile": SHADOW, ".zshrc": SHADOW, ".zlogin": `${SHADOW}export SEEN=yes` },
  fish: {
    ".config/fish/config.fish": "set -gx PATH ~/other $PATH; set -gx SEEN yes",
    // Without this directory fish starts to index the manual pages.
    ".local/share/fish/generated_completions/none": "",
  },
};

for (const [shell, files] of Object.entries(SHELLS)) {
  describe.skipIf(missing("tmux", shell))(shell, () => {
    test("a login shell reads the user's files, and its children still find the room's rimz", async () => {
      await using sandbox = new Sandbox({ git: false });
      const type = await openPane(sandbox, shell, user(sandbox, files));
      expect(await type(BY_CHILD)).toBe("ours");
      expect(await type("rimz")).toBe("ours");
      expect(await type("printenv SEEN")).toBe("yes");
      expect((await type("printenv PATH")).split(":").filter((entry) => entry.endsWith("/room/bin"))).toHaveLength(1);
    });

    test("so does a shell that tmux starts as a command", async () => {
      await using sandbox = new Sandbox({ git: false });
      const type = await openPane(sandbox, shell, user(sandbox, files), `exec ${shell} -l`);
      expect(await type(BY_CHILD)).toBe("ours");
    });

    // dash has no hook without a prompt.
    if (shell === "dash") return;
    test("so does a login shell with no prompt", async () => {
      await using sandbox = new Sandbox({ git: false });
      const { outside, inside } = user(sandbox, files);
      const result = await sandbox.run([shell, "-lc", `${BY_CHILD}; printenv SEEN`], {
        env: { ...outside, ...inside },
      });
      expect(result).toEqual({ exitCode: 0, stdout: "ours\nyes\n", stderr: "" });
    });
  });
}

describe.skipIf(missing("tmux", "bash"))("the user's own bash hooks", () => {
  test("an inherited PROMPT_COMMAND and one added by a start-up file both see the exit status", async () => {
    await using sandbox = new Sandbox({ git: false });
    const files = { ".bash_profile": 'PROMPT_COMMAND="$PROMPT_COMMAND; added=\\$?"' };
    const account = user(sandbox, files, { PROMPT_COMMAND: "inherited=$?; (exit $inherited)" });
    const type = await openPane(sandbox, "bash", account);
    expect(await type("(exit 7)\necho $inherited $added")).toBe("7 7");
  });

  test("what a start-up file adds to PROMPT_COMMAND does not reach child shells", async () => {
    await using sandbox = new Sandbox({ git: false });
    const files = { ".bash_profile": 'mine() { :; }; PROMPT_COMMAND="mine; $PROMPT_COMMAND"' };
    const type = await openPane(sandbox, "bash", user(sandbox, files));
    expect(await type("printenv PROMPT_COMMAND")).toBe("");
  });

  test("rimz is the room's after a start-up file overwrites PROMPT_COMMAND", async () => {
    await using sandbox = new Sandbox({ git: false });
    const type = await openPane(sandbox, "bash", user(sandbox, { ".bash_profile": `${SHADOW}PROMPT_COMMAND=:` }));
    expect(await type(`bash -c '${BY_CHILD}'`)).toBe("ours");
    expect(await type("rimz")).toBe("ours");
    expect(await type(BY_CHILD)).toBe("ours");
  });

  test("BASH_ENV is read, also by a strict script", async () => {
    await using sandbox = new Sandbox({ git: false });
    const { outside, inside } = user(sandbox, { mine: `${SHADOW}echo mine` }, { BASH_ENV: "$HOME/mine" });
    const result = await sandbox.run(["bash", "-euc", BY_CHILD], { env: { ...outside, ...inside } });
    expect(result).toEqual({ exitCode: 0, stdout: "mine\nours\n", stderr: "" });
  });
});

describe.skipIf(missing("tmux", "dash"))("the user's own ENV", () => {
  test("is read", async () => {
    await using sandbox = new Sandbox({ git: false });
    const account = user(sandbox, { ".shrc": `${SHADOW}mine=yes` }, { ENV: "$HOME/.shrc" });
    const type = await openPane(sandbox, "dash", account);
    expect(await type("echo $mine $(env rimz)")).toBe("yes ours");
  });
});

describe.skipIf(missing("tmux", "zsh"))("the user's own ZDOTDIR", () => {
  test.each([
    ["inherited", {}, { ZDOTDIR: "~/zsh" }],
    ["set by ~/.zshenv", { ".zshenv": "ZDOTDIR=~/zsh" }, {}],
  ])("%s, it holds the start-up files and is what they see", async (_, files, variables) => {
    await using sandbox = new Sandbox({ git: false });
    const mine = { "zsh/.zprofile": `${SHADOW}seen=$ZDOTDIR`, "zsh/.zshrc": `${SHADOW}precmd_functions=()` };
    const account = user(sandbox, { ...files, ...mine }, variables);
    const type = await openPane(sandbox, "zsh", account);
    expect(await type("echo $seen $(env rimz)")).toBe(`${account.home}/zsh ours`);
    const env = { ...account.outside, ...account.inside };
    const script = await sandbox.run(["zsh", "-lc", "echo $seen $(env rimz)"], { env });
    expect(script.stdout).toBe(`${account.home}/zsh ours\n`);
  });
});

describe("preparing again", () => {
  const own = { PATH: "/a:/b", ENV: "/e", BASH_ENV: "/be", ZDOTDIR: "/z", PROMPT_COMMAND: "p", XDG_DATA_DIRS: "/x" };

  test.each([own, {}])("from a pane of this room or another gives the same variables (%#)", async (env) => {
    await using sandbox = new Sandbox({ git: false });
    const prepare = (room: string, from: Record<string, string>) =>
      preparePaneShells(join(sandbox.home, room), "/launcher", from);
    const first = prepare("one", env);
    expect(prepare("one", first)).toEqual(first);
    expect(prepare("one", prepare("two", first))).toEqual(first);
  });

  test("points rimz at the new launcher", async () => {
    await using sandbox = new Sandbox({ git: false });
    for (const launcher of ["/old", "/new"]) preparePaneShells(sandbox.project, launcher, {});
    expect(readlinkSync(join(sandbox.project, "bin/rimz"))).toBe("/new");
  });
});

test("a directory that cannot go on PATH is refused", async () => {
  await using sandbox = new Sandbox({ git: false });
  expect(() => preparePaneShells(join(sandbox.home, "a:b"), "/launcher", {})).toThrow("colon");
});
