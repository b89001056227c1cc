import { hurry } from "./hurry.ts";

export const command = hurry("interrupt", "End the running turn, and type a queued message now");
