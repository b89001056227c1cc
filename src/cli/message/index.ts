import type { Group } from "../command.ts";

export const command: Group = {
  summary: "Send messages to agents, and manage those that wait",
  details: "`rimz message TARGET TEXT` is short for `rimz message send`, and `rimz message` alone lists.",
  aliases: ["msg"],
  examples: ['rimz message @coder "add a test for the expiry"', "rimz message list"],
  defaultVerb: "send",
  verbs: {
    send: () => import("./send.ts"),
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
    edit: () => import("./edit.ts"),
    steer: () => import("./steer.ts"),
    interrupt: () => import("./interrupt.ts"),
    requeue: () => import("./requeue.ts"),
    cancel: () => import("./cancel.ts"),
    clear: () => import("./clear.ts"),
  },
};
