import { answerClaude } from "./claude.ts";
import { answerCodex } from "./codex.ts";
import { Script } from "./script.ts";

/** A model API on loopback for the real Claude Code and Codex. `Script` says how a prompt steers it. */
export class ScriptedModel {
  private readonly script = new Script();
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    routes: {
      "/v1/messages": { POST: (request) => answerClaude(request, this.script) },
      "/v1/messages/count_tokens": {
        POST: async (request) => Response.json({ input_tokens: Math.ceil((await request.text()).length / 4) }),
      },
      "/v1/responses": { POST: (request) => answerCodex(request, this.script) },
    },
    fetch: (request) => Response.json({ error: { type: "not_found_error", message: request.url } }, { status: 404 }),
    // The CLIs do not retry a 400, so a faulty script shows in the pane at once.
    error: (error) =>
      Response.json({ error: { type: "invalid_request_error", message: `mock: ${error}` } }, { status: 400 }),
  });

  readonly url = this.server.url.origin;
  /** One row for each prompt that reached the model. Retries, titles and compaction add none. */
  readonly prompts = this.script.prompts;
  /** What it was told of each tool call, as JSON. */
  readonly results = this.script.results;
  /** Add to these to script the members of a team. */
  readonly cues = this.script.cues;
  /** The latest requests as they were sent, with their system prompts and tools. */
  readonly requests = this.script.requests;

  async [Symbol.asyncDispose](): Promise<void> {
    await this.server.stop(true);
  }
}
