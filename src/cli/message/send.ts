import type { Receipt } from "../../messages/send-methods.ts";
import { parseDuration, readDuration } from "../../os/duration.ts";
import { usage } from "../../os/errors.ts";
import { choice, defineCommand, maybeValued, optional, repeated, toggle, valued } from "../command.ts";
import { connect } from "../connect.ts";
import type { Context } from "../context.ts";
import { isPiped, withPiped } from "../input.ts";
import { describeReceipt, localZone } from "./receipt.ts";
import { fromArgument, fromFile, fromStdin } from "./text.ts";

const PARKING = ["on", "schedule", "after"];

export const command = defineCommand({
  summary: "Send a message: now if the agent is free, else when its turn ends",
  details:
    "The message is stored before it is typed, and is never typed into a dialog or a draft. " +
    "In TEXT, `\\n` is a line break and `\\\\` a backslash. A message holds at most 1 MiB.",
  args: { target: optional("@handle, @all, or a pane id"), text: optional("What to say") },
  flags: {
    steer: toggle("Type into the running turn", { excludes: ["interrupt", ...PARKING] }),
    interrupt: toggle("End the running turn, and start a new one with this", { excludes: PARKING }),
    on: choice("GATE", ["done", "any"], "With any, deliver after a failed turn too"),
    schedule: valued("WHEN", "Hold it for a duration such as 45m, or until a time such as 17:30"),
    after: repeated("ADDR", "Hold it until this other agent has finished; may be repeated"),
    wait: maybeValued("DURATION", "attached", "Print the reply", {
      excludes: ["schedule", "after", "create", "noEnter"],
    }),
    json: toggle("With --wait: print a map of the replies"),
    any: toggle("With --wait: return at the first reply"),
    stdin: toggle("Add standard input to the text", { excludes: ["file"] }),
    file: valued("FILE", "Take the text from a file"),
    all: toggle("Send to every agent that the address matches"),
    channel: valued("LANE", "Look in this lane", { excludes: ["worktree"] }),
    worktree: valued("NAME", "Look in this worktree's lane"),
    create: toggle("If no agent matches, launch that kind, profile or role", { excludes: ["schedule", "after"] }),
    force: toggle("Dismiss an open ask to get through"),
    noEnter: toggle("Type it, and leave it unsubmitted"),
    noFrom: toggle("Leave the header out. This is how to send a slash command"),
    smartCompact: valued("THRESHOLD", "Compact first once the context holds this much: 180k, 70% or off"),
  },
  dashedText: true,
  examples: [
    'rimz message @coder "add a test for the expiry"',
    'rimz message @coder --wait=5m "did the migration land?"',
    'rimz message --steer @claude "stop: the parser comes first"',
    'git diff | rimz message @reviewer --stdin "review this"',
  ],
  async run({ target, text, wait, ...flags }, context) {
    const { out } = context;
    if (target === undefined) return listInstead({ wait, ...flags }, context);
    if (!/^(@|\w+:)/.test(target))
      throw usage(
        `'${target.slice(0, 40)}' is no address`,
        'name the agent first, with its @: rimz message @coder "TEXT"',
      );
    if (!wait && (flags.json || flags.any))
      throw usage(`--${flags.json ? "json" : "any"} is about replies`, "add --wait");
    if (flags.file !== undefined && text !== undefined)
      throw usage("--file takes the place of TEXT", "give one of the two");
    if (wait === true && text !== undefined && readDuration(text) !== undefined)
      throw usage(`'${text}' would be the message`, `a limit needs an equals sign: --wait=${text}`);
    const ms = typeof wait === "string" ? parseDuration(wait, "--wait") : undefined;
    const words = text === undefined ? undefined : fromArgument(text);
    const body =
      flags.file !== undefined ? await fromFile(flags.file) : withPiped(words, flags.stdin ? await fromStdin() : "");
    if (!flags.stdin && context.env.RIMZ_AGENT_ID === undefined && isPiped())
      out.warn("what is piped in was left out", "add --stdin to send it");

    const client = connect(context);
    const zone = flags.schedule === undefined ? undefined : localZone();
    const sent = await client.call("message.send", {
      ...{ target, text: body, zone, all: flags.all, create: flags.create, lane: flags.channel ?? flags.worktree },
      ...{ gate: flags.on, schedule: flags.schedule, after: flags.after, smartCompact: flags.smartCompact },
      ...{ force: flags.force, enter: !flags.noEnter, header: !flags.noFrom, wait: wait ? { ms } : undefined },
      mode: flags.steer ? "steer" : flags.interrupt ? "interrupt" : "park",
    });
    if (sent.outcome === "create") {
      const { spec, prompt, channel, cwd } = sent;
      const launch = { spec, prompt, channel, cwd, args: [], background: true, interactive: false };
      const { agents, warnings } = await client.call("agents.launch", launch);
      for (const { message, fix } of warnings) out.warn(message, fix);
      return out.print(`launched ${agents[0]?.handle} with the message as its first prompt`);
    }
    const receipts: Receipt[] = [];
    for (const id of sent.ids) {
      const receipt = receipts.length === 0 ? sent.first : await client.call("message.receipt", { id, zone });
      receipts.push(receipt);
      out[wait ? "note" : "print"](describeReceipt(receipt));
    }
    if (!wait) return;
    const { printReplies } = await import("./replies.ts");
    process.exitCode = await printReplies(client, receipts, { deadline: sent.deadline, any: flags.any }, out);
  },
});

async function listInstead(
  { all, channel, json: _, ...flags }: Record<string, unknown>,
  context: Context,
): Promise<void> {
  if (Object.values(flags).some((value) => (Array.isArray(value) ? value.length > 0 : value)))
    throw usage("say whom to send it to", 'as in rimz message @coder "TEXT"');
  await (await import("./list.ts")).command.run({ all, channel, system: false }, context);
}
