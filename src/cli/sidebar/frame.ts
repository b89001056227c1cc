import { UserError } from "../../os/errors.ts";
import { defineCommand, toggle, valued } from "../command.ts";
import { type Client, connect } from "../connect.ts";
import type { Output } from "../output.ts";

export const command = defineCommand({
  summary: "Print the sidebar as text",
  flags: { expand: toggle("Open every card"), width: valued("COLUMNS", "From 16 to 500 (default: 46)") },
  run({ expand, width: given }, context) {
    const width = given === undefined ? undefined : Number(given);
    if (width !== undefined && !(Number.isInteger(width) && width >= 16 && width <= 500)) {
      throw new UserError("usage", `'${given}' is not a width`, { fix: "give a whole number from 16 to 500" });
    }
    return printFrame(connect(context), context.out, { expand, width });
  },
});

export async function printFrame(
  client: Client,
  out: Output,
  options: { expand: boolean; width?: number } = { expand: false },
): Promise<void> {
  out.print(await client.call("sidebar.frame", options));
}
