/** A line in the server's log, which is its standard error. */
export function log(message: string, error?: unknown): void {
  const detail = error === undefined ? "" : `: ${error instanceof Error ? error.stack : error}`;
  console.error(`${new Date().toISOString()} ${message}${detail}`);
}
