import type { Changes } from "../../messages/request.ts";
import { choice, required, toggle, type Values, valued } from "../command.ts";
import { fromArgument, fromFile } from "./text.ts";

export const messageId = required("The message's id, as in its receipt");

export const changeFlags = {
  text: valued("TEXT", "A new text", { excludes: ["file"] }),
  file: valued("FILE", "A new text, from a file"),
  on: choice("GATE", ["done", "any"], "With any, deliver after a failed turn too"),
  schedule: valued("WHEN", "Hold it for a duration, or until a time of day", { excludes: ["noSchedule"] }),
  noSchedule: toggle("Take its schedule away"),
  force: toggle("Let it dismiss an open ask", { excludes: ["noForce"] }),
  noForce: toggle("Have it wait for an open ask"),
  enter: toggle("Submit it", { excludes: ["noEnter"] }),
  noEnter: toggle("Leave it unsubmitted"),
  smartCompact: valued("THRESHOLD", "Compact first once the context holds this much", { excludes: ["noSmartCompact"] }),
  noSmartCompact: toggle("Never compact first"),
};

export async function readChanges(flags: Values<typeof changeFlags>): Promise<Changes> {
  const either = (on: boolean, off: boolean): boolean | undefined => (on || off ? on : undefined);
  const { text, file } = flags;
  return {
    text: file === undefined ? text && fromArgument(text) : await fromFile(file),
    gate: flags.on,
    schedule: flags.noSchedule ? null : flags.schedule,
    force: either(flags.force, flags.noForce),
    enter: either(flags.enter, flags.noEnter),
    smartCompact: flags.noSmartCompact ? null : flags.smartCompact,
  };
}
