import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "smol-toml";
import { ScriptedModel } from "./model/server.ts";
import { CHECKOUT, type Sandbox } from "./sandbox.ts";

const PACKAGES = join(CHECKOUT, "test/agents/node_modules");
const PROGRAMS = {
  // The package's own `bin` is a placeholder until its install script has run.
  claude: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  codex: "@openai/codex/bin/codex.js",
};
const KEY = "dummy-00000000000000000000";

export interface RealAgentOptions {
  /** Keeps Codex's stock shared daemon, which copies 400 MB into the sandbox. */
  daemon?: boolean;
  /** Claude acts as on a subscription, with usage limits, and not as with an API key. */
  subscription?: boolean;
  /** Folders that both agents trust beside the project: absolute, or relative to the home. */
  trusted?: string[];
  /** Neither agent trusts the project yet. */
  undecided?: boolean;
  /** Puts the home where Codex's sandbox cannot write it, as a real one is. */
  outsideTmp?: boolean;
}

/**
 * Makes `claude` and `codex` in the sandbox the stock CLIs, which open at their composer and talk to the model that
 * this returns. It installs no hooks. Call it before anything that keeps the sandbox's environment, such as tmux.
 */
export function realAgents(sandbox: Sandbox, options: RealAgentOptions = {}): ScriptedModel {
  for (const [name, path] of Object.entries(PROGRAMS)) {
    symlinkSync(realpathSync(join(PACKAGES, path)), join(sandbox.bin, name));
  }
  const model = new ScriptedModel();
  const names = [...(options.undecided ? [] : [sandbox.project]), ...(options.trusted ?? [])];
  const folders = names.map((folder) => resolve(sandbox.home, folder));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  const projects = (trust: object) => Object.fromEntries(folders.map((folder) => [folder, trust]));

  sandbox.write(
    ".claude.json",
    JSON.stringify({
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
      projects: projects({ hasTrustDialogAccepted: true }),
    }),
  );
  // Claude's stock mode, `auto`, needs a check on the server that the scripted model lacks.
  sandbox.write(".claude/settings.json", `${JSON.stringify({ permissions: { defaultMode: "default" } }, null, 2)}\n`);
  sandbox.write(
    ".codex/config.toml",
    stringify({
      model_provider: "mock",
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      features: { daemon_auto_start: options.daemon ?? false },
      model_providers: {
        mock: { name: "mock", base_url: `${model.url}/v1`, env_key: "MOCK_API_KEY", wire_api: "responses" },
      },
      projects: projects({ trust_level: "trusted" }),
    }),
  );
  Object.assign(sandbox.env, {
    ANTHROPIC_BASE_URL: model.url,
    [options.subscription ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY"]: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "1",
    DISABLE_AUTOUPDATER: "1",
    MOCK_API_KEY: KEY,
  });
  return model;
}
