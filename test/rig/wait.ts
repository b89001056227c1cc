/** Polls until `look` gives something truthy. On timeout the error holds what `describe` shows, such as a screen. */
export async function until<T>(
  what: string,
  look: () => T | Promise<T>,
  options: { timeout?: number; every?: number; describe?: () => string | Promise<string> } = {},
): Promise<NonNullable<T>> {
  const deadline = Date.now() + (options.timeout ?? 15_000);
  for (;;) {
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}\n${(await options.describe?.()) ?? ""}`);
    await Bun.sleep(options.every ?? 20);
  }
}
