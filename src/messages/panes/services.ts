export function paneServices(_parts: object) {
  return { methods: {} };
}
