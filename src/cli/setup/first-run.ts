import { configFile } from "../../config/files.ts";
import { writeMissing } from "../../config/init.ts";
import { errorCode, errorMessage, UserError } from "../../os/errors.ts";
import type { Context } from "../context.ts";
import { askQuestions, QUESTIONS } from "./questions.ts";

/** Writes the settings files that a start finds missing. A failure is a warning, so that the room still opens. */
export async function firstRun(born: boolean, context: Context): Promise<void> {
  const { env, out, interactive } = context;
  try {
    const isFirst = writeMissing(env).includes(configFile("config", env));
    const questions = QUESTIONS.filter(({ atFirstRun }) => atFirstRun);
    if (isFirst && born && interactive) await askQuestions(questions, context);
  } catch (error) {
    if (!(error instanceof UserError) && !errorCode(error)) throw error;
    out.warn(`the settings were not written: ${errorMessage(error)}`, "try `rimz setup`");
  }
}
