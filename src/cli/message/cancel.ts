import { UserError } from "../../os/errors.ts";
import { defineCommand, several } from "../command.ts";
import { connect } from "../connect.ts";

export const command = defineCommand({
  summary: "Cancel messages that have not been typed yet",
  args: { id: several("The messages' ids", { required: true }) },
  async run({ id: ids }, context) {
    const results = await connect(context).call("message.cancel", { ids });
    context.out.print(results.flatMap(({ id, error }) => (error ? [] : `canceled ${id}`)));
    const failures = results.flatMap(({ id, error }) => (error ? `could not cancel ${id}: ${error}` : []));
    if (failures.length > 0)
      throw new UserError("failed", failures.join("\n"), {
        fix: "see those that wait: rimz message list --status queued",
      });
  },
});
