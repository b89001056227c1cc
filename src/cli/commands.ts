import type { Group } from "./command.ts";

export const commands: Group = {
  summary: "A control room for your coding agents",
  details: "With no command, `rimz` opens the room of the current directory.",
  verbs: {
    config: () => import("./config/index.ts"),
    hooks: () => import("./hooks/index.ts"),
    ping: () => import("./ping.ts"),
  },
};
