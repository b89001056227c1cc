/**
 * For `describe.skipIf(missing("fish"))`: true where one of the programs is not installed.
 * Under RIMZ_TEST_STRICT, which CI sets, a missing program is a failure instead.
 */
export function missing(...programs: string[]): boolean {
  const absent = programs.filter((program) => !Bun.which(program));
  if (absent.length === 0) return false;
  if (process.env.RIMZ_TEST_STRICT) throw new Error(`not installed: ${absent.join(", ")}`);
  console.warn(`skipping a suite that needs ${absent.join(", ")}`);
  return true;
}
