import { required } from "../command.ts";

export const reference = required(
  "An agent's address: @name, @role, @kind, @kind-2, a pet name or a pane id, with #lane if need be",
);

export const agentOrRun = required(`${reference.help}; or a run's id`);
