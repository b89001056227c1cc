import { UserError } from "../../os/errors.ts";
import { type Client, connect } from "../connect.ts";
import type { Context } from "../context.ts";

/** Undefined where the project has no room yet. */
export function roomIfAny(context: Context): Client | undefined {
  try {
    return connect(context);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
