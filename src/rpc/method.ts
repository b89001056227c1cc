import type * as v from "valibot";
import type { Caller } from "./protocol.ts";

export interface Call {
  /** The same for each retry of one call. */
  id: string;
  caller: Caller;
}

export interface Method<Schema extends v.GenericSchema = v.GenericSchema, Result = unknown> {
  params: Schema;
  /** Whether a sandboxed agent may call it. Such a method runs nothing and reads no file for its caller. */
  confined: boolean;
  run(params: v.InferOutput<Schema>, call: Call): Result | Promise<Result>;
}

export type Methods = Record<string, Method>;
export type ParamsOf<Declared extends Method> = v.InferInput<Declared["params"]>;
export type ResultOf<Declared extends Method> = Awaited<ReturnType<Declared["run"]>>;

export function method<Schema extends v.GenericSchema, Result>(
  params: Schema,
  run: Method<Schema, Result>["run"],
  { confined = false } = {},
): Method<Schema, Result> {
  return { params, confined, run };
}
