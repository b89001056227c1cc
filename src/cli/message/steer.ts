import { hurry } from "./hurry.ts";

export const command = hurry("steer", "Type a queued message now, into the running turn");
