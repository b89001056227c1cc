import * as v from "valibot";
import { UserError } from "../os/errors.ts";
import { decideOnce } from "../rpc/calls.ts";
import { method } from "../rpc/method.ts";
import type { Caller } from "../rpc/protocol.ts";
import { plainLine } from "../term/sanitize.ts";
import { stageIn } from "../worktrees/board.ts";
import { boardPath, openBoard } from "./board-file.ts";
import { addressOf, checkStage, isHandOff } from "./cohort.ts";
import { decideFlip, type FlipRequest } from "./flip.ts";
import { requireClean } from "./hand-off.ts";
import type { Parts } from "./parts.ts";
import { checkedText, recordEdit } from "./record.ts";
import { boardsMeant, callingMember, checkoutOf, only, requireReach, signerOf, Target, Word } from "./select.ts";

const target = v.optional(Target);
const FlipParams = v.object({ target, team: v.optional(Word), stage: Word, note: v.string() });

export function boardMethods(parts: Parts) {
  const { store, edits, settings } = parts;
  const confined = { confined: true };

  function readFlip(params: v.InferOutput<typeof FlipParams>, id: string, caller: Caller): FlipRequest {
    const { target, team, stage } = params;
    const note = checkedText(params.note, "note");
    if (plainLine(note) === "")
      throw new UserError("failed", "the note is blank", { fix: "say where the work stands" });
    const { me, member } = callingMember(parts, caller);
    const where = target ?? { checkout: checkoutOf(caller, member), team };
    const found = boardsMeant(parts, where, member);
    if (found.length === 0) throw nobodyThere(where);
    const cohort = only(found, "choose with --team NAME, or put TEAM#LANE first");
    requireReach(parts, cohort.checkout, caller, member);
    checkStage(cohort, stage);
    return { id, cohort, me, member, stage, note };
  }

  return {
    "teams.flip": method(
      FlipParams,
      async (params, { id, caller }) => {
        let decide: () => ReturnType<typeof decideFlip>;
        try {
          const request = readFlip(params, id, caller);
          const { cohort, member, stage } = request;
          if (member && isHandOff(cohort.rules, member.role, stageIn(openBoard(cohort.checkout).text)?.name, stage))
            await requireClean(cohort, caller);
          decide = () => decideFlip(parts, request);
        } catch (error) {
          // Not yet: a retry of a flip that has been made is owed its receipt, whatever has changed since.
          decide = () => {
            throw error;
          };
        }
        const { decision } = decideOnce(store, id, decide);
        edits.finish();
        return decision;
      },
      confined,
    ),

    "teams.record": method(
      v.object({ target, section: Word, text: v.string() }),
      ({ target, ...entry }, { id, caller }) => {
        const { decision } = decideOnce(store, id, () => {
          const { me, member } = callingMember(parts, caller);
          const where = target ?? { checkout: checkoutOf(caller, member) };
          const found = boardsMeant(parts, where, member);
          // A board can be begun before there is a team, but by a sandboxed agent only where it could write itself.
          const isOwn = "checkout" in where && (caller.confinedAs === undefined || where.checkout === caller.cwd);
          if (found.length === 0 && (member || !isOwn)) throw nobodyThere(where);
          const { checkout } = "checkout" in where ? where : only(found, "name its own lane");
          requireReach(parts, checkout, caller, member);
          const by = signerOf(me, member);
          const edit = recordEdit(entry, by, settings.config.timezone);
          const { text } = openBoard(checkout);
          edits.begin(checkout, text, edit);
          return { section: edit.section, by, began: text === "" && found.length === 0 ? boardPath(checkout) : null };
        });
        edits.finish();
        return decision;
      },
      confined,
    ),
  };
}

function nobodyThere(where: Target | { checkout: string; team?: string | undefined }): UserError {
  const message =
    "checkout" in where
      ? `no team${where.team ? ` named ${where.team}` : ""} is live in ${where.checkout}, or holds it`
      : `${addressOf({ team: where.team, lane: where.lane ?? "" })} is not live, and holds no checkout`;
  return new UserError("failed", message, {
    fix: "run it in the team's worktree, or put first a TEAM#LANE from `rimz teams list`",
  });
}
