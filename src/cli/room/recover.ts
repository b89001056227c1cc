import type { Named, Refused } from "../../launch/rebirth/plan.ts";
import type { Death } from "../../room/ending.ts";
import { formatMoment, plural } from "../../term/format.ts";
import type { Client } from "../connect.ts";
import type { Context } from "../context.ts";

export interface Offer {
  parked: Named[];
  death?: Death | undefined;
}

export interface Terms {
  /** Whether this is a birth at which they may be brought back. */
  revives: boolean;
  asks: boolean;
  declines: boolean;
  timeZone: string | undefined;
}

const MOST_NAMED = 12;

/** What becomes of the agents that went down with an earlier session. Only a person at a terminal gives any up. */
export async function recover(client: Client, { parked, death }: Offer, terms: Terms, context: Context): Promise<void> {
  const { out, interactive } = context;
  const decline = async (agents: Named[]): Promise<void> => {
    const count = await client.call("rebirth.decline", { agents: agents.map(({ id }) => id) });
    out.note(`rimz: gave up ${plural(count, "parked agent")}; \`rimz agents resume\` can still reopen a conversation`);
  };
  if (terms.declines && interactive) return decline(parked);
  if (terms.declines || !terms.revives) return out.note(parkedNotice(parked));

  if (death) out.note(headline(death, terms.timeZone));
  const prompts = terms.asks && interactive ? await import("../hooks/ask.ts") : undefined;
  const kinds = [...new Set(parked.map(({ kind }) => kind))].join(", ");
  const answer = prompts ? await prompts.consents(`Recover ${plural(parked.length, "agent")} (${kinds})?`, true) : true;
  if (answer === undefined) return out.note(parkedNotice(parked));
  if (!answer) return decline(parked);

  const { resumed, refused, warnings } = await client.call("rebirth.revive", {});
  for (const { message, fix } of warnings) out.warn(message, fix);
  const [fresh, whole] = [resumed.filter(({ isFresh }) => isFresh), resumed.filter(({ isFresh }) => !isFresh)];
  if (whole.length > 0) out.note(`rimz: resumed ${plural(whole.length, "agent")}: ${names(whole)}`);
  if (fresh.length > 0) out.note(`rimz: started fresh, with no conversation to resume: ${names(fresh)}`);
  if (refused.length === 0) return;
  out.note(refused.map(refusal));
  const question = `Drop ${plural(refused.length, "agent")}? If kept, the next rebirth offers them again.`;
  return (await prompts?.consents(question)) ? decline(refused) : out.note(parkedNotice(refused));
}

function headline({ cause, at }: Death, timeZone: string | undefined): string {
  const what =
    cause === "reboot"
      ? "machine rebooted since this room was last open"
      : "this room's previous session ended with agents still running";
  return `rimz: ${what} (${formatMoment(at, 0, timeZone)})`;
}

function names(agents: Named[]): string {
  const shown = agents.slice(0, MOST_NAMED).map(({ name }) => `@${name}`);
  return shown.join(", ") + (agents.length > MOST_NAMED ? ` and ${agents.length - MOST_NAMED} more` : "");
}

function refusal({ name, reason }: Refused): string {
  return `rimz: not resumed: @${name} (${reason})`;
}

function parkedNotice(parked: Named[]): string {
  return `rimz: ${plural(parked.length, "agent")} parked: \`rimz agents resume LANE\` brings a lane back, and \`rimz start --no-resume\` gives them up`;
}
