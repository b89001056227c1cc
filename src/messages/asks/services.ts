import * as v from "valibot";
import { adapterFor } from "../../adapters/registry.ts";
import type { Directory } from "../../fleet/directory.ts";
import { UserError } from "../../os/errors.ts";
import { decideOnce } from "../../rpc/calls.ts";
import { method } from "../../rpc/method.ts";
import type { Caller } from "../../rpc/protocol.ts";
import type { Waits } from "../../rpc/waits.ts";
import type { Store } from "../../store/store.ts";
import { Answering, type Desk, unconfirmed } from "./answering.ts";
import { describeReplies, Given, readReplies } from "./choice.ts";
import { type Asking, askJson, decisionsOf, isDescribed, isPaneOnly, openAsks, questionsOf } from "./open.ts";
import { tellOutcomes } from "./outcomes.ts";

interface Parts extends Desk {
  directory: Directory;
  store: Store;
  waits: Waits;
}

const HOOK_LAG_MS = 500;

export function askServices(parts: Parts) {
  const { fleet, directory, store, waits, spool } = parts;
  tellOutcomes(fleet);

  const everyAsk = (): Asking[] => [...fleet.live.values()].flatMap(openAsks);
  const present = (asks: Asking[], caller: Caller) => {
    const handleOf = directory.handles(caller);
    return asks
      .toSorted((a, b) => a.ask.asked.at - b.ask.asked.at)
      .map((asking) => askJson(asking, handleOf(asking.agent), directory.laneOf(asking.agent)));
  };

  async function catchUp(): Promise<void> {
    await spool.drain();
    const deadline = Date.now() + HOOK_LAG_MS;
    const isSettled = (asking: Asking): boolean =>
      isDescribed(asking) || asking.ask.asked.at + HOOK_LAG_MS < Date.now();
    await waits.until(() => everyAsk().every(isSettled) || undefined, deadline);
  }

  /** The ask with this id, or all those of the agent at this address. */
  function find(ref: string, caller: Caller): [Asking, ...Asking[]] {
    const id = /^ask_\w+$/i.test(ref) ? ref.toLowerCase() : undefined;
    const [first, ...more] = id
      ? everyAsk().filter((asking) => asking.id === id)
      : openAsks(directory.resolve(ref, caller)[0]);
    if (first) return [first, ...more];
    throw new UserError("failed", id ? `no open ask has the id ${id}` : `${ref} is not asking anything`, {
      fix: "list the open ones with `rimz asks --all`",
    });
  }

  /** To `answer`, an ask that is not there is a matter of usage. */
  function findOne(ref: string, caller: Caller): Asking {
    try {
      const asks = find(ref, caller);
      if (asks.length === 1) return asks[0];
      const fix = `name one by its id: ${asks.map(({ id }) => id).join(", ")}`;
      throw new UserError("usage", `${ref} has ${asks.length} open asks`, { fix });
    } catch (error) {
      throw error instanceof UserError ? new UserError("usage", error.message, error) : error;
    }
  }

  function prepare(asking: Asking, given: Given, caller: Caller) {
    const { agent, ask } = asking;
    const handle = directory.handles(caller)(agent);
    const dialogs = adapterFor(agent.kind)?.dialogs;
    if (!dialogs || isPaneOnly(asking)) {
      throw new UserError("invalid_answer", `this ask of ${handle} can be answered only in its pane`, {
        fix: `go there with \`rimz agents focus ${handle}\``,
      });
    }
    if (ask.kind !== "question" && directory.callingAgent(caller)) {
      throw new UserError("invalid_answer", `only the user can answer a ${ask.kind}`, {
        fix: `tell the user that ${handle} waits for a decision`,
      });
    }
    const questions = questionsOf(asking);
    const replies = readReplies(questions, given, ask.kind === "question");
    const decision = decisionsOf(agent, ask.kind)[replies[0]?.picks[0] ?? -1];
    return {
      dialogs,
      handle,
      answer: decision ? { decision } : { replies },
      chosen: describeReplies(questions, replies),
    };
  }

  const confined = { confined: true };
  return {
    methods: {
      "asks.list": method(
        v.object({ all: v.boolean() }),
        async ({ all }, { caller }) => {
          await catchUp();
          const { lane } = directory.viewpoint(caller);
          const asks = everyAsk();
          const here = asks.filter(({ agent }) => all || lane === undefined || directory.laneOf(agent) === lane);
          return { asks: present(here, caller), elsewhere: asks.length - here.length };
        },
        confined,
      ),

      "asks.show": method(
        v.object({ ref: v.string() }),
        async ({ ref }, { caller }) => {
          await catchUp();
          return present(find(ref, caller), caller);
        },
        confined,
      ),

      /** Returns once the keys are pressed. */
      "asks.answer": method(v.object({ ref: v.string(), given: Given }), async ({ ref, given }, { id, caller }) => {
        await catchUp();
        // A call that is made again keeps to its ask, even if the agent has gone on to another.
        const { decision: receipt } = decideOnce(store, id, () => {
          const asking = findOne(ref, caller);
          const { handle, chosen } = prepare(asking, given, caller);
          return { ask: asking.id, agent: asking.agent.id, handle, chosen };
        });
        const begun = fleet.record(receipt.agent)?.activity.ledger.find(({ typist }) => typist === id);
        if (begun?.chosen) return receipt;
        if (begun)
          throw unconfirmed(receipt.handle, `the server stopped while it typed the answer to ${receipt.handle}`);
        const asking = findOne(receipt.ask, caller);
        const { dialogs, ...order } = prepare(asking, given, caller);
        await new Answering(
          parts,
          { ...order, asking, typist: id, by: directory.callingAgent(caller)?.id },
          dialogs,
        ).run();
        return receipt;
      }),

      /** Blocks until the ask has closed. */
      "asks.closed": method(
        v.object({ ask: v.string(), agent: v.string(), handle: v.string(), deadline: v.number() }),
        ({ ask, agent, handle, deadline }) =>
          waits.until(() => {
            const now = fleet.live.get(agent);
            if (!now) throw unconfirmed(handle, `the answer was typed, but ${handle} has ended`);
            if (!openAsks(now).some(({ id }) => id === ask)) return true;
            if (Date.now() < deadline) return undefined;
            throw unconfirmed(handle, `the answer was typed, but the ask of ${handle} is still open`);
          }, deadline),
      ),
    },
  };
}
