import * as v from "valibot";
import { UserError } from "../os/errors.ts";
import { decideOnce } from "../rpc/calls.ts";
import { type Call, method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import { CHECKS, hasFinished } from "./gate.ts";
import { listMessages } from "./history.ts";
import { messageJson, timelineJson } from "./json.ts";
import { isOpen, isTyped, type Message, STATUSES, type Terms } from "./message.ts";
import { bodyOf, Changes, checkedThreshold } from "./request.ts";
import { scheduledTime } from "./schedule.ts";
import { refuse } from "./send.ts";
import { findMessage, type Parts, receiptOf, standing } from "./send-methods.ts";

const text = v.optional(v.string());
const confined = { confined: true };
const LIST_TEXT_LENGTH = 400;

export function queueMethods(parts: Parts) {
  const { store, queue, fleet, directory, settings } = parts;
  const once = <Decision>({ id }: Call, decide: () => Decision): Decision => decideOnce(store, id, decide).decision;

  /** An agent that could change another's message could put words in the user's mouth. */
  function mayChange({ sender }: Message, caller: Caller): boolean {
    const me = directory.callingAgent(caller);
    return !me || (sender.origin === "agent" && sender.id === me.id);
  }

  function changeable(id: string, caller: Caller, wanted: "queued" | "final"): Message {
    const message = findMessage(parts, id);
    if (!mayChange(message, caller))
      throw new UserError("failed", `${message.id} is not yours`, {
        fix: "an agent changes only the messages that it sent",
      });
    if (wanted === "queued" ? message.status === "queued" : !isOpen(message)) return message;
    throw new UserError(
      "failed",
      `${message.id} is ${message.status}, and only a ${wanted} message can be`.concat(
        wanted === "queued" ? " changed" : " sent again",
      ),
      {
        fix: isOpen(message)
          ? `see it: rimz message show ${message.id}`
          : `send a copy: rimz message requeue ${message.id}`,
      },
    );
  }

  function changedTerms(message: Message, changes: Changes, zone: string | undefined): Partial<Terms> {
    const { gate = message.gate, force = message.force, enter = message.enter, schedule, smartCompact } = changes;
    const at = schedule ? scheduledTime(schedule, Date.now(), settings.config.timezone ?? zone) : undefined;
    return {
      ...{ gate, force, enter },
      ...(schedule !== undefined && { notBefore: at }),
      smartCompact: smartCompact === undefined ? message.smartCompact : checkedThreshold(smartCompact ?? "off"),
    };
  }

  /** Gives the reason where it cannot be. */
  function cancel(message: Message | undefined, caller: Caller): string | undefined {
    if (!message) return "there is no such message";
    if (!mayChange(message, caller)) return "it is not yours";
    const sharesPaste = queue
      .openFor(message.agent ?? "")
      .some((other) => other.id !== message.id && isTyped(other) && other.write?.batch === message.write?.batch);
    const isSubmitted = message.status === "sent" && message.enter && message.body === "prompt";
    const isUnderWay = isSubmitted || (message.status === "claimed" && sharesPaste);
    if (!isOpen(message) || isUnderWay) return `it is ${isUnderWay ? "typed already" : message.status}`;
    queue.move(message.id, "canceled", message.status === "queued" ? undefined : "its text may be left in the pane");
    return undefined;
  }

  function scopeOf(target: string | undefined, lane: string | undefined, caller: Caller) {
    const named = target?.startsWith("#") ? target : lane;
    const inLane = named === undefined ? undefined : directory.resolveLane(named, caller);
    if (target === undefined || named === target || target === "@all")
      return { lane: inLane ?? directory.viewpoint(caller).lane };
    return { agent: directory.resolveAny(inLane ? `${target}#${inLane}` : target, caller).id };
  }

  const ListRequest = v.object({
    ...{ target: text, lane: text, all: v.boolean(), system: v.boolean(), whole: v.boolean() },
    status: v.optional(v.picklist(STATUSES)),
    limit: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
  });
  const Change = v.object({ id: v.string(), zone: text, changes: Changes });

  return {
    "message.list": method(
      ListRequest,
      ({ target, lane, all, status, system, limit, whole }, { caller }) => {
        const scope = all && target === undefined && lane === undefined ? {} : scopeOf(target, lane, caller);
        const statuses = status ? [status] : STATUSES.filter((each) => all || each !== "archived");
        const textLength = whole ? undefined : LIST_TEXT_LENGTH;
        const { rows, hidden } = listMessages(store, scope, { statuses, system, limit, textLength });
        return { messages: rows.map(({ message, text }) => messageJson(message, text)), hidden };
      },
      confined,
    ),

    "message.show": method(
      v.object({ id: v.string(), zone: text }),
      ({ id, zone }, { caller }) => {
        const message = findMessage(parts, id);
        const { blocker } = standing(parts, message, caller, zone);
        const passed = CHECKS.slice(0, blocker ? CHECKS.indexOf(blocker.check) : undefined);
        const onItsWay = { check: "receipt", verdict: "waits for the agent to acknowledge it", fix: null };
        const delivery = isOpen(message) ? { ...(blocker ?? onItsWay), passed } : undefined;
        return { message: messageJson(message, queue.textOf(message.id)), timeline: timelineJson(message), delivery };
      },
      confined,
    ),

    "message.edit": method(
      Change,
      ({ id, zone, changes }, call) => {
        const edited = once(call, () => {
          const message = changeable(id, call.caller, "queued");
          const { text } = changes;
          const body = text === undefined ? message.body : bodyOf(text, message, fleet.record(message.agent ?? ""));
          const terms = changedTerms(message, changes, zone);
          if (text !== undefined) queue.setText(message.id, text);
          return queue.change(message.id, { ...terms, body }, { method: "edited" }).id;
        });
        return receiptOf(parts, edited, call.caller, zone);
      },
      confined,
    ),

    "message.hurry": method(
      v.object({ id: v.string(), mode: v.picklist(["steer", "interrupt"]), force: v.boolean() }),
      ({ id, mode, force }, call) => {
        const hurried = once(call, () => {
          const message = changeable(id, call.caller, "queued");
          const terms = { mode, force: force || message.force, notBefore: undefined, pacedUntil: undefined, after: [] };
          const to = fleet.live.get(message.agent ?? "");
          if (to) refuse({ ...message, ...terms }, to, message.address, { isFree: true, isSole: true });
          return queue.change(message.id, terms, { method: mode }).id;
        });
        return receiptOf(parts, hurried, call.caller, undefined);
      },
      confined,
    ),

    "message.requeue": method(
      Change,
      ({ id, zone, changes }, call) => {
        const copy = once(call, () => {
          const old = changeable(id, call.caller, "final");
          const to = fleet.live.get(old.agent ?? "") ?? directory.resolve(old.address, call.caller)[0];
          const text = changes.text ?? queue.textOf(old.id);
          const terms = changedTerms(old, changes, zone);
          const after = old.after.map((condition) => {
            const agent = fleet.live.get(condition.agent);
            const met = !!agent && hasFinished(agent, queue.openFor(agent.id), terms.gate ?? "done", Date.now());
            return { ...condition, met };
          });
          const { address, sender, header } = old;
          const body = bodyOf(text, old, to);
          return queue.add({ ...terms, to, text, after, address, lane: directory.laneOf(to), sender, header, body }).id;
        });
        return receiptOf(parts, copy, call.caller, zone);
      },
      confined,
    ),

    "message.cancel": method(
      v.object({ ids: v.array(v.string()) }),
      ({ ids }, call) => once(call, () => ids.map((id) => ({ id, error: cancel(queue.get(id), call.caller) ?? null }))),
      confined,
    ),

    "message.clear": method(
      v.object({ target: text, lane: text }),
      ({ target, lane }, call) =>
        once(call, () => {
          const scope = scopeOf(target, lane, call.caller);
          if (!scope.agent && !scope.lane && target !== "@all") {
            throw new UserError("failed", "say whose messages to cancel", {
              fix: "as in `rimz message clear @coder`, or `rimz message clear --channel main`",
            });
          }
          const open = (scope.agent ? [scope.agent] : queue.recipients).flatMap((agent) => queue.openFor(agent));
          const inScope = open.filter((message) => !scope.lane || message.lane === scope.lane);
          return inScope.filter((message) => !cancel(message, call.caller)).map(({ id }) => id);
        }),
      confined,
    ),
  };
}
