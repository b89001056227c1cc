export function runServices(_parts: object) {
  return { methods: {}, start(): void {}, tick(): void {}, sweep(): void {}, close(): void {} };
}
