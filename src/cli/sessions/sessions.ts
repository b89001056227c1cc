import { UserError } from "../../os/errors.ts";
import { rimzHome, tilde } from "../../os/paths.ts";
import { listRooms } from "../../room/listing.ts";
import { knownRooms } from "../../room/record.ts";
import { plainLine } from "../../term/sanitize.ts";
import { defineCommand } from "../command.ts";
import { isInsideMultiplexer } from "../room/enter.ts";

export const command = defineCommand({
  summary: "Pick a running room, or open a new one, on a full screen",
  details: "Enter attaches, `/` filters, `n` opens a new room and Esc quits. Detaching from a room brings you back.",
  async run(_, context) {
    const { env, interactive } = context;
    if (isInsideMultiplexer(context)) {
      throw new UserError("failed", "the room manager cannot run inside a multiplexer's session", {
        fix: "detach first, or switch rooms with `rimz attach NAME --attach`",
      });
    }
    if (interactive) return (await import("./run.ts")).runManager(context);
    const live = (await listRooms(knownRooms(rimzHome(env)), env))
      .filter(({ running }) => running)
      .map(({ sessionName, record }) => `  ${sessionName}  ${plainLine(tilde(record.root, env))}`);
    const rooms = live.length > 0 ? ["running rooms:", ...live] : ["no room is running"];
    throw new UserError("failed", ["the room manager needs a terminal", ...rooms].join("\n"), {
      fix: "for a list, run: rimz list",
    });
  },
});
