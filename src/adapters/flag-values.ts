/**
 * Finds a flag's values, in order, however they are spelt: `--flag V`, `--flag=V`, `-f V` or `-fV`.
 * `rest` is the arguments without them. Where `wanted` says no, the flag stays in `rest`.
 */
export function takeFlag(
  args: readonly string[],
  names: readonly string[],
  wanted: (value: string) => boolean = () => true,
): { values: string[]; rest: string[] } {
  const values: string[] = [];
  const rest: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    if (arg === "--") return { values, rest: [...rest, ...args.slice(at)] };
    const isApart = names.includes(arg);
    const name = names.find((each) => arg.startsWith(each.startsWith("--") ? `${each}=` : each));
    const value = isApart ? args[at + 1] : name && arg.slice(name.length).replace(/^=/, "");
    const words = args.slice(at, isApart ? ++at + 1 : at + 1);
    if (value !== undefined && wanted(value)) values.push(value);
    else rest.push(...words);
  }
  return { values, rest };
}
