import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { adapterFor } from "../../src/adapters/registry.ts";
import { launchParts, putInPlace } from "../../src/definitions/launch-parts.ts";
import type { Overrides } from "../../src/definitions/settings.ts";
import { shellLine } from "../../src/os/shell.ts";
import { AgentPane } from "../rig/agent-pane.ts";
import { define, markdown, settingsOf } from "../rig/definitions.ts";
import { missing } from "../rig/programs.ts";
import { realAgents } from "../rig/real-agents.ts";
import { Sandbox } from "../rig/sandbox.ts";
import { until } from "../rig/wait.ts";

/** Claude runs other models at their usual speed, whatever is set. */
const FAST_MODEL = "claude-opus-5-5";
const BRIEFING = "THE-BRIEFING";
const skill = (name: string) => markdown(`name: ${name}\ndescription: Does one thing`, "Steps.");

function machine() {
  const sandbox = new Sandbox();
  const model = realAgents(sandbox);
  // Claude would ask its vendor whether the account may be fast.
  sandbox.env.CLAUDE_CODE_SKIP_FAST_MODE_ORG_CHECK = "1";
  define(sandbox, {
    "skills/wanted-one/SKILL.md": skill("wanted-one"),
    "skills/other-one/SKILL.md": skill("other-one"),
  });
  for (const root of [".claude", ".agents"]) sandbox.write(`${root}/skills/own-one/SKILL.md`, skill("own-one"));

  /** Starts the stock CLI with all that a launch would give it, and gives its first request for the prompt. */
  async function start(
    word: string,
    { prompt = "hello-model", args = [] as string[], overrides = {} as Overrides, delegates = true } = {},
  ) {
    const settings = settingsOf(sandbox, word, overrides);
    const { command, launch } = adapterFor(settings.kind);
    // Codex passes over a key that it does not know, unless it is told not to.
    const place = {
      cwd: sandbox.project,
      env: sandbox.env,
      args: settings.kind === "codex" ? ["--strict-config", ...args] : args,
    };
    const parts = launchParts(settings, place, join(sandbox.directory, "prompts"));
    expect(putInPlace(parts, sandbox.env)).toEqual([]);
    const { mode, model: name, effort } = settings;
    const briefing = {
      text: `${parts.instructions}\n\n${BRIEFING}`,
      mode,
      variables: {},
      bin: sandbox.bin,
      mailbox: undefined,
      delegates,
    };
    const argv = [
      ...command,
      ...(mode ? launch.modes[mode] : []),
      ...(name ? launch.model(name) : []),
      ...(effort ? launch.effort(effort) : []),
      ...launch.reporting({ ...place, args: launch.briefed({ ...place, args: parts.args }, briefing) }),
      ...["--", prompt],
    ];
    model.requests.length = 0;
    const pane = await AgentPane.open(sandbox, `sh ${sandbox.write(`${word}.sh`, `${shellLine(argv)}; read -r _`)}`);
    const isOurs = ({ side, body }) =>
      !side && JSON.stringify(body).includes(prompt) && JSON.stringify(body).includes(BRIEFING);
    const { body } = await until("the request", () => model.requests.find(isOurs), {
      timeout: 40_000,
      describe: () => pane.screen(),
    });
    return { pane, body, text: JSON.stringify(body), tools: toolNames(body) };
  }

  return {
    sandbox,
    model,
    start,
    async [Symbol.asyncDispose]() {
      await sandbox[Symbol.asyncDispose]();
      await model[Symbol.asyncDispose]();
    },
  };
}

/** Codex sends its tools among the input, in groups, and describes some only inside the one that runs code. */
function toolNames({ tools = [], input = [] }): string[] {
  const names = (tool): string[] => [
    ...(tool.tools?.flatMap(names) ?? [tool.name ?? tool.type]),
    ...(tool.name === "exec" ? tool.description.matchAll(/^### `(\w+)`/gm).map(([, name]) => name) : []),
  ];
  return [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(names);
}

describe.skipIf(missing("tmux"))("a profile", () => {
  test("gives Claude Code its model, effort, speed, tools, skills, prompt and arguments", async () => {
    await using it = machine();
    const header = `model: ${FAST_MODEL}\neffort: low\nfast: on\nauto-compact: 100k\nskills: [wanted-one]`;
    define(it.sandbox, {
      "agents/claude.md": markdown("description: Base", "THE-BASE"),
      "agents/narrow.md": markdown(`${header}\ntools: [Bash, Read, Skill, Agent(Explore, Plan)]`, "THE-BODY"),
    });
    const prompt = "[[tokens 150000]] hello-model";
    const { pane, body, text, tools } = await it.start("narrow", {
      prompt,
      args: ["--append-system-prompt", "THE-USERS"],
    });
    expect(body).toMatchObject({
      model: FAST_MODEL,
      output_config: { effort: "low" },
      speed: "fast",
    });
    expect(body.system.at(-1).text).toMatch(/^THE-BASE\n\nTHE-BODY\s+THE-USERS\s+THE-BRIEFING$/);
    expect(tools.filter((name) => name !== "DeferredToolPlaceholder").sort()).toEqual([
      "Agent",
      "Bash",
      "Read",
      "Skill",
    ]);
    expect(
      text.match(/(?<=\\n- )(\w+-one|Explore|Plan|general-purpose|claude|statusline-setup|fork)(?=:)/g).sort(),
    ).toEqual(["Explore", "Plan", "wanted-one"]);

    // Claude compacts nothing that is shorter than two turns.
    await pane.shows(/echo #/);
    await pane.submit("[[tokens 150000]] [[say second-reply]]");
    await pane.shows(/● second-reply/);
    await pane.submit("and again");
    await until("a compaction", () => it.model.requests.some(({ side }) => side === "compact"), {
      describe: () => pane.screen(),
    });
  });

  test("gives Codex its model, effort, speed, tools, skills, prompt and arguments", async () => {
    await using it = machine();
    const header = "model: sol\neffort: high\nfast: on\nauto-compact: 100k\nskills: [wanted-one]";
    define(it.sandbox, {
      "agents/codex.md": markdown("description: Base", "THE-BASE"),
      "agents/wide.md": markdown(`${header}\ntools: [Bash, Skill, Agent, AskUserQuestion, WebSearch]`, "THE-BODY"),
    });
    const prompt = "[[tokens 150000]] hello-model";
    const { pane, body, text, tools } = await it.start("wide", {
      prompt,
      args: ["-c", "developer_instructions=THE-USERS"],
    });
    expect(body).toMatchObject({ model: "gpt-6-sol", reasoning: { effort: "high" }, service_tier: "priority" });
    expect(text).toMatch(/"THE-BASE\\n\\nTHE-BODY".*"THE-USERS(\\n)+THE-BRIEFING"/);
    expect(text).not.toContain("You are Codex");
    expect(tools).toEqual(expect.arrayContaining(["exec_command", "spawn_agent", "request_user_input_async"]));
    expect(new Set(text.match(/\b(wanted|other|own)-one\b/g))).toEqual(new Set(["wanted-one"]));

    await pane.shows(/echo #/);
    await pane.submit("and again");
    await until("a compaction", () => it.model.requests.some(({ side }) => side === "compact"), {
      describe: () => pane.screen(),
    });
  });

  test.each([
    ["claude", FAST_MODEL, /^(Bash|Read|Edit|Agent|Skill|AskUserQuestion)$/],
    ["codex", "sol", /exec_command|spawn_agent|request_user_input|create_goal|web/],
  ])("with no tools leaves %s none, and --no-fast beats the user's setting", async (kind, model, taken) => {
    await using it = machine();
    it.sandbox.write(".codex/config.toml", `service_tier = "fast"\n${it.sandbox.read(".codex/config.toml")}`);
    it.sandbox.write(".claude/settings.json", '{"fastMode":true,"permissions":{"defaultMode":"default"}}');
    // The scripted model takes a request of Claude's that has no tool at all for one about a title.
    const tools = kind === "claude" ? "[Glob]" : "[]";
    define(it.sandbox, { "agents/bare.md": markdown(`model: ${model}\ntools: ${tools}`) });
    const seen = await it.start("bare", { overrides: { fast: false } });
    expect(seen.tools.filter((name) => taken.test(name))).toEqual([]);
    expect([seen.body.speed, seen.body.service_tier]).toEqual([undefined, undefined]);
    expect(seen.text).not.toContain("wanted-one");
  });

  test.each(["claude", "codex"])("cannot give the Agent tool back to a child on %s", async (kind) => {
    await using it = machine();
    define(it.sandbox, { "agents/child.md": markdown(`agent: ${kind}\ntools: [Bash, Agent]`) });
    const { tools } = await it.start("child", { delegates: false });
    expect(tools.filter((name) => /^(Bash|exec_command|Agent|spawn_agent)$/.test(name))).toEqual([
      kind === "claude" ? "Bash" : "exec_command",
    ]);
  });

  test("decides whether Codex searches the web", async () => {
    await using it = machine();
    // The newer models get that tool from their vendor's own service, which the scripted model is not.
    define(it.sandbox, {
      "agents/online.md": markdown("model: gpt-5.5\ntools: [WebFetch]"),
      "agents/offline.md": markdown("agent: online\ntools: [Bash]"),
    });
    const args = ["-c", 'notice.model_migrations={"gpt-5.5"="gpt-6-sol"}'];
    expect((await it.start("online", { prompt: "first-one", args })).tools).toContain("web_search");
    expect((await it.start("offline", { prompt: "second-one", args })).tools).not.toContain("web_search");
  });

  test.each(["claude", "codex"])("that only appends leaves %s its own prompt, tools and skills", async (kind) => {
    await using it = machine();
    const args = kind === "claude" ? "--model sonnet" : "-c 'model=\\\"gpt-6-luna\\\"'";
    const team =
      '[agents.teams.duo]\nroles = [{ role = "lead", profile = "plain" }, { role = "aide", profile = "plain" }]';
    define(it.sandbox, {
      "agents.toml": `[profiles.plain]\nagent = "${kind}"\nargs = "${args}"\nappend-system-prompt-files = ["more.md"]\n${team}`,
      "more.md": 'THE-BODY with "quotes", $HOME and é',
    });
    const { body, text, tools } = await it.start("duo.aide");
    expect(body.model).toMatch(/sonnet|luna/);
    expect(text).toContain(JSON.stringify('THE-BODY with "quotes", $HOME and é\n\nTHE-BRIEFING').slice(1, -1));
    expect(text).toMatch(/You are Codex|You are an (interactive )?agent/);
    for (const name of ["wanted-one", "other-one", "own-one"]) expect(text).toContain(name);
    expect(tools).toContain(kind === "claude" ? "Bash" : "exec_command");
    expect(tools.filter((name) => /AskUserQuestion|request_user_input/.test(name))).toEqual([]);
  });

  test.each([
    ["planner", /fable/, true],
    ["coder", /gpt-6-astra/, false],
    ["reviewer", /opus/, false],
  ])("of forge starts its %s with the whole stack of prompts", async (role, model, asks) => {
    await using it = machine();
    const { body, text, tools } = await it.start(`forge.${role}`);
    expect(body.model).toMatch(model);
    expect(text).toMatch(
      new RegExp(`You are a ${role}\\..*# Working as a team.*# The pipeline.*You are @${role} .*${BRIEFING}`),
    );
    expect(tools.some((name) => /AskUserQuestion|request_user_input/.test(name))).toBe(asks);
  });
});
