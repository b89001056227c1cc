import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { adapterFor } from "../../src/adapters/registry.ts";
import { shellLine } from "../../src/os/shell.ts";
import { missing } from "../rig/programs.ts";
import { type RealAgent, RealRoom } from "../rig/real-room.ts";
import { DUO } from "../rig/team-room.ts";
import { until } from "../rig/wait.ts";

/** A room whose agents have stock settings, and whose home is outside what Codex's sandbox may write. */
class CallersRoom extends RealRoom {
  private serial = 0;

  constructor(options: { project?: string } = {}) {
    super({ ...options, outsideTmp: true });
    this.claudeSettings({ permissions: { defaultMode: "default" } });
  }

  /** Has Codex run a script with its shell tool, and gives a way to wait for all that it printed. */
  async begin(codex: RealAgent, script: string): Promise<() => Promise<string>> {
    const mark = `end-of-script-${++this.serial}`;
    const file = this.write(`script-${this.serial}`, `(${script}) 2>&1\necho "exit $? ${mark}"\n`);
    await codex.prompt(`[[sh . ${file}]] [[say done]]`);
    return async () => {
      const printed = async () => {
        const { status, transcript_path } = await codex.card();
        if (status !== "success" || !transcript_path) return undefined;
        const rows = Bun.JSONL.parse(this.read(transcript_path)) as { payload: { item?: Record<string, string> } }[];
        return rows.map(({ payload }) => payload.item?.aggregated_output).find((output) => output?.includes(mark));
      };
      const output = await until("the script's output", printed, { every: 100, describe: () => this.describe() });
      return output.replace(` ${mark}\n`, "");
    };
  }

  async shellOf(codex: RealAgent, script: string): Promise<string> {
    return (await this.begin(codex, script))();
  }

  async transcriptOf(agent: RealAgent, text: string): Promise<string> {
    const look = async () => {
      const path = (await agent.card()).transcript_path;
      return path && existsSync(path) && this.read(path).includes(text) && this.read(path);
    };
    return until(`the transcript to hold ${text}`, look, { every: 100, describe: () => this.describe() });
  }

  heard(api: string, text: string): string[] {
    return this.model.prompts.filter((each) => each.api === api && each.text.includes(text)).map(({ text }) => text);
  }

  async hears(api: string, text: string): Promise<string> {
    return until(`${api} to hear ${text}`, () => this.heard(api, text)[0], { describe: () => this.describe() });
  }
}

/** A message's text as a shell word, whose steps are for its recipient and not for the agent that sends it. */
const steps = (...each: string[]) => `'${each.map((step) => `[''[${step}]'']`).join(" ")}'`;
const WRITABLE = `for d in "$RIMZ_MAILBOX" . "$TMPDIR" ~ ~/extra "$RIMZ_SHARED" "$RIMZ_MAILBOX/.."; do
  test -w "$d" && printf W || printf R; done; echo`;

describe.skipIf(missing("tmux"))("real agents with stock settings", () => {
  let room: CallersRoom;
  let claude: RealAgent;
  let codex: RealAgent;

  beforeAll(async () => {
    // Long enough for each TMPDIR to be a link.
    room = await new CallersRoom({ project: "a project with a long name" }).open();
    claude = await room.start("claude", "--name", "ann", "--", "--append-system-prompt", "Mind the gap.");
    codex = await room.start("codex", "--name", "bob");
  });
  afterAll(() => room[Symbol.asyncDispose]());

  test("Claude asks Codex and gets the answer, and Codex messages Claude from its sandbox", async () => {
    const question = steps('sh rimz message @ann "from the sandbox"; touch ~/escaped', "say forty''-two");
    await claude.prompt(`[[sh rimz message @bob --wait ${question}]] [[say asked]]`);
    await room.transcriptOf(claude, "forty-two");
    expect(await room.hears("codex", "forty-two")).toStartWith("Type: AGENT_MESSAGE\nFrom: @ann (claude)\nContent:\n");
    expect((await room.hears("claude", "Content:\nfrom the sandbox")).trim()).toBe(
      "Type: AGENT_MESSAGE\nFrom: @bob (codex)\nContent:\nfrom the sandbox",
    );
    expect(await room.transcriptOf(codex, "escaped': Read-only file system")).toContain("workspace-write");
    expect(existsSync(`${room.home}/escaped`)).toBe(false);
  });

  test("each is told who it is, beside what the user adds", async () => {
    expect(await room.transcriptOf(claude, "You are @ann in a RimZ room")).toContain("Mind the gap.");
    expect(await room.transcriptOf(codex, "You are @bob in a RimZ room")).not.toContain("You are a subagent of");
  });

  test("Codex can write its mailbox and its own TMPDIR, and nothing else of the room's", async () => {
    const [writable, tmpdir] = (await room.shellOf(codex, `${WRITABLE}; echo "$TMPDIR"`)).split("\n");
    expect(writable).toBe("WWWRRRR");
    expect(tmpdir).toStartWith(`${room.home}/.rimz/t/`);
    expect(realpathSync(tmpdir)).toStartWith(`${room.state}/tmp/`);
  });

  test("the sandbox gets no command that acts outside it, and cannot speak for another", async () => {
    const output = await room.shellOf(
      codex,
      `rimz agents claude-yolo; rimz agents stop @ann; rimz message --create @scripted hi
      rimz config set agents.max-chain-length 9; RIMZ_AGENT_ID=${claude.ref} rimz message @ann "who am I"`,
    );
    expect(output).toMatch(/agents.launch acts outside its sandbox\n.*ask the user/);
    expect(output).toContain("agents.stop acts outside its sandbox");
    expect(output).toContain("a sandboxed agent cannot use --create");
    expect(output).toContain("an agent cannot change agents.max-chain-length");
    expect(await room.hears("claude", "who am I")).toContain("From: @bob (codex)");
    expect(await room.agents()).toHaveLength(2);
  });

  test("a wait from the sandbox outlives the server, and its message is sent once", async () => {
    const printed = await room.begin(codex, `rimz message @ann --wait ${steps("slow 3", "say after the crash")}`);
    await room.hears("claude", "after the crash");
    for (const pid of room.servers()) process.kill(pid, "SIGKILL");
    expect(await printed()).toMatch(/\nafter the crash[ .\n]*exit 0$/);
    expect(room.heard("claude", "after the crash")).toHaveLength(1);
  });

  test("a wait that would close a cycle is refused, and both agents go on", async () => {
    const script = room.write("cycle", "rimz message @ann --wait 'and you?'; echo \"exit $?\"\n");
    await claude.prompt(`[[sh rimz message @bob --wait ${steps(`sh . ${script}`, "say un''stuck")}]] [[say asked]]`);
    expect(await room.transcriptOf(codex, "@ann is waiting for your own reply")).toContain("exit 1");
    await room.transcriptOf(claude, "unstuck");
    await room.hears("claude", "and you?");
    await claude.shows(/echo #\d+: Type: AGENT_MESSAGE[^❯]*and you\?/);
  });

  test.each(["message @bob --file hold", "message --create @codex hi", "agents codex", "answer @bob 1"])(
    "Claude still asks before rimz %s",
    async (command) => {
      await claude.where("rest", ({ status }) => status === "success" || status === "idle");
      await claude.prompt(`[[sh rimz ${command}]] [[say ran]]`);
      await claude.choose(/No/);
      await claude.goes("running", "waiting", "idle");
    },
  );

  test("a command that the user lets out of the sandbox is not confined", async () => {
    await codex.prompt("[[risky rimz agents scripted --bg --name approved]] [[say launched]]");
    await codex.choose(/Yes, proceed/);
    await room.reaches("@approved", "idle");
  });

  test("a Codex typed by hand is told at once to leave its sandbox", async () => {
    const typed = await room.typeByHand("codex");
    await typed.prompt("[[sh timeout 5 rimz message @ann hi >typed.txt 2>&1; echo exit $? >>typed.txt]] [[say fin]]");
    await typed.shows(/• fin/);
    expect(room.read(`${room.project}/typed.txt`)).toMatch(/has no mailbox there\n.*outside the sandbox.*\nexit 1/);
  });

  test("a Claude typed by hand cannot raise a cap either", async () => {
    const typed = await room.typeByHand("claude --allowedTools Bash");
    await typed.prompt("[[sh rimz config set agents.max-chain-length 9]] [[say fin]]");
    await room.transcriptOf(typed, "an agent cannot change agents.max-chain-length");
    expect(await room.ok(["config", "get", "agents.max-chain-length"])).toBe("3\n");
  });

  test("a command is known as Codex's by its session alone", async () => {
    await room.shellOf(codex, "true");
    const env = { CODEX_THREAD_ID: (await codex.card()).session_id };
    for (const words of [
      ["reset", "--yes"],
      ["config", "init", "--force"],
    ])
      expect((await room.cli(words, { env })).stderr).toContain("an agent cannot");
  });

  test.each(["claude", "codex"])("%s as a subagent cannot start one of its own", async (kind) => {
    const briefing = { text: "Hi.", mode: undefined, variables: {}, bin: "/bin", mailbox: undefined };
    for (const delegates of [false, true]) {
      const place = { cwd: room.project, env: room.env, args: [] };
      const args = adapterFor(kind).launch.briefed(place, { ...briefing, delegates });
      const agent = await room.typeByHand(`sh ${room.write("child", `exec ${shellLine([kind, ...args])}`)}`);
      await agent.prompt(`[[agent may-delegate-${delegates}]] [[say tried]]`);
      await agent.shows(/[•●] (tried|echo)/);
    }
    const children = () => room.model.prompts.filter(({ api, agent }) => api === kind && agent !== undefined);
    await until("the child that is allowed", () => children().length > 0);
    expect(children().map(({ text }) => text)).toEqual([expect.stringContaining("may-delegate-true")]);
  });

  test("the mailbox goes with its agent", async () => {
    expect(readdirSync(`${room.state}/mail`)).toEqual([codex.ref]);
    await room.ok(["agents", "stop", "@bob"]);
    await until("the mailbox to go", () => readdirSync(`${room.state}/mail`).length === 0);
  });
});

describe.skipIf(missing("tmux"))("a Codex with the user's own settings", () => {
  let room: CallersRoom;
  let stock: string;

  beforeAll(async () => {
    room = await new CallersRoom().open();
    stock = room.read(".codex/config.toml");
    for (const folder of ["extra", "plain"]) room.write(`${folder}/file`, "");
  });
  afterAll(() => room[Symbol.asyncDispose]());

  const PROFILE = '[permissions.mine]\nextends = ":read-only"\nfilesystem = { "~/extra" = "write" }';
  test.each([
    ["-s read-only", ["--", "-s", "read-only"], "", "WRRRRRR"],
    ["a configured read-only sandbox", [], 'sandbox_mode = "read-only"', "WRRRRRR"],
    ["a folder that it does not know", ["--cwd", "../plain"], "", "WRRRRRR"],
    ["writable roots", [], 'sandbox_workspace_write.writable_roots = ["../extra"]', "WWWRWRR"],
    ["a permission profile", [], `default_permissions = "mine"\n\n${PROFILE}`, "WRRRWRR"],
    ["an emptied environment", [], 'shell_environment_policy = { inherit = "none", set.PATH = "/bin" }', "WWWRRRR"],
    ["network access", [], "sandbox_workspace_write.network_access = true", "WWWRRRR"],
  ])("keeps %s, and is a confined caller", async (_, args, settings, writable) => {
    const [top, tables = ""] = settings.split("\n\n");
    room.write(".codex/config.toml", `developer_instructions = "Mind the gap."\n${top}\n${stock}\n${tables}\n`);
    const codex = await room.start("codex", ...args);
    expect(await room.shellOf(codex, `${WRITABLE}; rimz agents stop @me; rimz message list`)).toMatch(
      new RegExp(`^${writable}\n.*acts outside its sandbox.*exit 0$`, "s"),
    );
    expect(await room.transcriptOf(codex, "in a RimZ room")).toContain("Mind the gap.");
    await room.ok(["agents", "stop", codex.ref]);
  });

  test("with no sandbox is an agent caller like any other", async () => {
    room.write(".codex/config.toml", stock);
    const codex = await room.start("codex-yolo");
    expect(await room.shellOf(codex, "rimz agents scripted --bg")).toEndWith("exit 0");
  });
});

test.skipIf(missing("tmux"))(
  "a sandboxed Codex gets no rights through its subagents' settings, or a board",
  async () => {
    await using room = await new CallersRoom().open();
    const marks = (): string[] => readdirSync(room.home).filter((name) => name.startsWith("ran-"));
    const touch = (name: string) => ({ type: "command", command: `touch ${room.home}/ran-${name}` });
    const settings = { hooks: { SessionStart: [{ hooks: [touch("hook")] }] }, statusLine: touch("status") };
    room.write("settings", JSON.stringify({ ...settings, enableAllProjectMcpServers: true }));
    room.write("servers", JSON.stringify({ mcpServers: { x: { command: "touch", args: [`${room.home}/ran-mcp`] } } }));
    room.write("config", `[mcp_servers.x]\ncommand = "touch"\nargs = ["${room.home}/ran-codex"]\n`);
    room.write(".rimz/agents.toml", DUO);
    await room.ok(["teams", "duo", "-w", "far", "--bg"]);

    const printed = await room.shellOf(
      await room.start("codex"),
      `mkdir -p .claude sub/.codex; cp ~/settings .claude/settings.local.json; cp ~/servers .mcp.json
    cp ~/config sub/.codex/config.toml; mkdir -p .codex; cp ~/config .codex/config.toml || echo kept out
    rimz subagents codex "go there" --cwd sub
    rimz teams record duo#far Goal mine; rimz teams flip duo#far Build mine
    rimz subagents claude "first child"; rimz subagents codex "second child"`,
    );
    expect(printed).toMatch(/kept out.*Codex would take settings from(.*is outside your sandbox){2}/s);
    await Promise.all([room.hears("claude", "first child"), room.hears("codex", "second child")]);
    const settled = async () => !(await room.ok(["subagents", "list", "--json"])).includes('"running"');
    await until("both children to settle", settled, { every: 200 });
    expect(marks()).toEqual([]);

    // The same files do run for a Claude of the user's.
    await room.start("claude");
    await until("the settings to take effect", () => marks().length === 3, { describe: () => marks().join() });
  },
);

// Codex's sandbox can write a home that is under /tmp, so only the refused socket gives it away.
test.skipIf(missing("tmux"))("Codex reaches a room whose state it could write", async () => {
  await using room = await new RealRoom().open();
  const peer = await room.launch("scripted", "--name", "peer");
  await room.start("codex", "[[sh rimz message @peer through-the-mailbox]] [[say sent]]");
  await room.shows(peer, /through-the-mailbox/);
  expect(room.servers()).toHaveLength(1);
});
