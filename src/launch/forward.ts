import type { Agent } from "../fleet/agent.ts";
import { type PostOffice, senderOf } from "../messages/send.ts";
import { UserError } from "../os/errors.ts";
import type { Caller } from "../rpc/protocol.ts";
import type { Checked } from "./check.ts";
import type { Prepared } from "./prepare.ts";
import { agentsOf } from "./seat.ts";

export type Messenger = PostOffice;

/** A leader that has a conversation already gets a launch's prompt as a message. */
export function tellLeader(office: Messenger, to: Agent, { request, launcher }: Checked, caller: Caller): void {
  const { queue, directory } = office;
  if (!request.prompt?.trim()) return;
  const lane = directory.laneOf(to);
  const sender = senderOf(office, launcher, lane);
  queue.add({ to, text: request.prompt, sender, lane, address: directory.handles(caller)(to), gate: "any" });
}

/** What a launch comes to when its cohort is live: the leader gets the prompt, and nobody is launched twice. */
export function reachRunning(office: Messenger, checked: Checked, members: Agent[], caller: Caller): Prepared {
  const { request, launcher, cwd, lane, columns, team } = checked;
  const seats = agentsOf(columns);
  const index = seats.findIndex(({ leads }) => leads);
  const role = seats[index]?.role;
  const leader = members.find((agent) => (role ? agent.role === role : agent.launch?.index === index));
  if (leader) tellLeader(office, leader, checked, caller);
  else if (request.prompt?.trim()) {
    const handles = members.map(office.directory.handles(caller));
    throw new UserError("failed", `${team?.name ?? request.spec} is running in #${lane}, but its leader is not`, {
      fix: [
        `bring it back with \`rimz agents resume '#${lane}'\`, or tell another:`,
        ...handles.map((handle) => `rimz message '${handle}' "PROMPT"`),
      ].join("\n"),
    });
  }
  return {
    ...{ cwd, lane, placement: "tab", tabName: "", takesFocus: !request.background && !launcher },
    ...{ parent: undefined, beside: undefined, replaces: undefined, team: undefined, warnings: [], columns: [] },
    running: { leader: leader?.id, members: members.map(({ id }) => id) },
  };
}
