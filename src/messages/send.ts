import { Catalogue } from "../definitions/catalogue.ts";
import { parseAddress } from "../fleet/address.ts";
import type { Agent } from "../fleet/agent.ts";
import type { Directory } from "../fleet/directory.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { MAIN_LANE, type Places } from "../fleet/places.ts";
import { UserError } from "../os/errors.ts";
import type { Settings } from "../room/settings.ts";
import type { Caller } from "../rpc/protocol.ts";
import { envelope } from "./envelope.ts";
import { gateBlocker, hasFinished, mayDismiss } from "./gate.ts";
import type { Message, Sender } from "./message.ts";
import type { Queue } from "./queue.ts";
import { bodyOf, checkedThreshold, type SendRequest } from "./request.ts";
import { scheduledTime } from "./schedule.ts";

export interface PostOffice {
  queue: Queue;
  fleet: Fleet;
  directory: Directory;
  places: Places;
  settings: Settings;
}

export type Posted =
  | { outcome: "stored"; ids: string[]; deadline: number | undefined }
  | { outcome: "missed"; message: string; fix: string }
  | { outcome: "create"; spec: string; prompt: string; channel?: string; cwd?: string };

const FAN_OUT_MS = 1000;
const AGENT_WAIT_MS = 3_600_000;

export function senderOf({ directory }: PostOffice, agent: Agent | undefined, toLane: string): Sender {
  if (!agent) return { origin: "human" };
  const lane = directory.laneOf(agent);
  const from = `@${agent.role ?? agent.name ?? agent.petName}${lane === toLane ? "" : `#${lane}`} (${agent.kind})`;
  return { origin: "agent", id: agent.id, from, lane };
}

/** Refuses a send, or else stores a message for each of its recipients. */
export function post(office: PostOffice, request: SendRequest, caller: Caller): Posted {
  const { queue, fleet, directory, settings } = office;
  const me = directory.callingAgent(caller);
  const { mode, header, gate = "done", force = false, enter = true } = request;
  if (caller.confinedAs && (request.create || !header)) {
    throw new UserError("failed", `a sandboxed agent cannot use ${request.create ? "--create" : "--no-from"}`, {
      fix: "send the message without it",
    });
  }
  const now = Date.now();
  const zone = settings.config.timezone ?? request.zone;
  const notBefore = request.schedule ? scheduledTime(request.schedule, now, zone) : undefined;
  const smartCompact = checkedThreshold(request.smartCompact);
  bodyOf(request.text, { sender: senderOf(office, me, ""), header }, undefined);

  const address = addressOf(office, request, caller);
  const { word } = parseAddress(address);
  const fansOut = request.all || word === "all";
  if (directory.matching(address, caller).length === 0) return miss(office, request, address, caller);
  const recipients = directory
    .resolve(address, caller, { many: fansOut })
    .filter(({ id }) => !fansOut || id !== me?.id);
  if (recipients.length === 0)
    throw new UserError("failed", `${address} matches nobody but you`, {
      fix: "see who is there: rimz agents list --all",
    });

  const handleOf = directory.handles(caller);
  const after = request.after.map((ref) => {
    const [agent] = directory.resolve(ref, caller);
    if (recipients.includes(agent))
      throw new UserError("usage", `--after ${ref} names the recipient`, {
        fix: "a message waits for its own agent anyway",
      });
    return { agent: agent.id, address: handleOf(agent), met: hasFinished(agent, queue.openFor(agent.id), gate, now) };
  });
  const waitMs = request.wait && (request.wait.ms ?? (me && AGENT_WAIT_MS));
  const deadline = waitMs === undefined ? undefined : now + waitMs;
  const pid = caller.confinedAs ? undefined : caller.pid;
  const wait = request.wait && { turn: me && fleet.turns.current(me.id), pid, deadline };
  const terms = { mode, gate, force, enter, notBefore, after, smartCompact, header, wait };

  let slots = 0;
  const drafts = recipients.map((to) => {
    const lane = directory.laneOf(to);
    const sender = senderOf(office, me, lane);
    const text = fansOut && header ? `@${word}, ${request.text}` : request.text;
    const body = bodyOf(request.text, { sender, header }, to);
    const isFree = !notBefore && after.length === 0 && (mode !== "park" || !gateBlocker(to, gate, now));
    refuse({ ...terms, sender, body }, to, handleOf(to), { isFree, isSole: recipients.length === 1 });
    const pacedUntil = isFree && slots++ > 0 ? now + (slots - 1) * FAN_OUT_MS : undefined;
    return { ...terms, to, text, sender, body, lane, address: handleOf(to), pacedUntil };
  });
  return { outcome: "stored", ids: drafts.map((draft) => queue.add(draft).id), deadline };
}

function addressOf({ directory }: PostOffice, { target, lane, create }: SendRequest, caller: Caller): string {
  if (lane === undefined) return target;
  if (!target.startsWith("@") || target.includes("#"))
    throw new UserError("usage", `${target} already says where it is`, { fix: "leave --channel or --worktree out" });
  return `${target}#${create ? lane.replace(/^#/, "") : directory.resolveLane(lane, caller)}`;
}

export function refuse(
  message: Pick<Message, "mode" | "force" | "wait" | "sender" | "body">,
  to: Agent,
  handle: string,
  { isFree, isSole }: { isFree: boolean; isSole: boolean },
): void {
  if (!to.hooked && !to.reported && (message.wait || !isFree)) {
    throw new UserError("failed", `${handle} has no hooks, so RimZ cannot tell when its turn ends`, {
      fix: `run \`rimz hooks install ${to.kind}\` and restart it, or send with --steer and no --wait`,
    });
  }
  if (message.wait && message.body === "command")
    throw new UserError("usage", "a slash command has no reply to wait for", { fix: "leave --wait out" });
  if (to.verdict.status !== "waiting" || mayDismiss(message, to) || !isSole) return;
  if (message.mode === "park" && !message.wait && !message.force) return;
  const force = message.force ? "only the user can dismiss a permission or a plan" : "or dismiss it with --force";
  throw new UserError("failed", `${handle} has an open ask, which a message would answer`, {
    fix: `see it with \`rimz asks show ${handle}\` and settle it with \`rimz answer ${handle}\`; ${force}`,
  });
}

function miss(office: PostOffice, { text, header, create }: SendRequest, address: string, caller: Caller): Posted {
  const { queue, directory, fleet, places } = office;
  const { lane = directory.viewpoint(caller).lane ?? MAIN_LANE } = parseAddress(address);
  const sender = senderOf(office, directory.callingAgent(caller), lane);
  const wanted = create ? launchable(office, address.replace(/^@|#.*/gs, ""), lane, caller) : undefined;
  if (wanted) {
    const directories = [caller.cwd, ...fleet.live.values().map(({ cwd }) => cwd), places.root];
    const checkout =
      wanted.checkout ?? directories.map((cwd) => places.of(cwd)).find((place) => place.lane === lane)?.checkout;
    const prompt = envelope({ sender, header: header && sender.origin === "agent", body: "prompt" }, text);
    return { outcome: "create", spec: wanted.spec, prompt, ...(checkout ? { cwd: checkout } : { channel: lane }) };
  }
  queue.add({ to: undefined, text, sender, header, address, lane });
  const { message, fix } = directory.explainMiss(address, caller);
  return {
    outcome: "missed",
    message,
    fix: create ? `${fix}\n--create launches a kind, a profile or a role of the lane's team, such as @claude` : fix,
  };
}

/** What `--create` launches for a handle: a role of the lane's team, a profile or a kind. */
function launchable({ fleet, directory, places, settings }: PostOffice, word: string, lane: string, { env }: Caller) {
  const catalogue = new Catalogue(env, places.root, settings.config);
  const team = fleet.find((agent) => !!agent.team && directory.laneOf(agent) === lane)?.team;
  if (team && catalogue.team(team.name)?.seats.some(({ role }) => role === word))
    return { spec: `${team.name}.${word}`, checkout: team.checkout };
  return catalogue.cell(word)?.type === "agent" ? { spec: word } : undefined;
}
