export function askServices(_parts: object) {
  return { methods: {} };
}
