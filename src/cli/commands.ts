import type { Group } from "./command.ts";

export const commands: Group = {
  summary: "A control room for your coding agents",
  details: "With no command, `rimz` opens the room of the current directory.",
  examples: ["rimz", "rimz demo", "rimz agents claude,codex"],
  verbs: {
    start: () => import("./room/start.ts"),
    attach: () => import("./room/attach.ts"),
    list: () => import("./room/list.ts"),
    demo: () => import("./demo/demo.ts"),
    agents: () => import("./agents/index.ts"),
    message: () => import("./message/index.ts"),
    asks: () => import("./asks/index.ts"),
    answer: () => import("./asks/answer.ts"),
    subagents: () => import("./subagents/index.ts"),
    transcript: () => import("./transcript/transcript.ts"),
    pane: () => import("./pane/index.ts"),
    sidebar: () => import("./sidebar/index.ts"),
    config: () => import("./config/index.ts"),
    hooks: () => import("./hooks/index.ts"),
    paths: () => import("./room/paths.ts"),
    workspace: () => import("./workspace/index.ts"),
    ping: () => import("./ping.ts"),
    serve: () => import("./serve.ts"),
    welcome: () => import("./room/welcome.ts"),
    "scripted-agent": () => import("./demo/scripted-agent.ts"),
  },
};
