import { UserError } from "../os/errors.ts";

const MAX_LENGTH = 100;

/** The directory and the lane of a worktree's name. Either spelling finds the tree. */
export function laneOf(name: string): string {
  return name.replaceAll("/", "-");
}

export function checkName(name: string): void {
  // `main` is the lane of the main checkout.
  if (name.length <= MAX_LENGTH && /^\w[\w-]*(\/[\w-]+)*$/.test(name) && name !== "main") return;
  throw new UserError("usage", `"${name.slice(0, MAX_LENGTH)}" cannot name a worktree`, {
    fix: name.startsWith("#")
      ? "leave the # out"
      : `use up to ${MAX_LENGTH} letters, digits, _ and -, with / between parts, such as fix/tax; main is taken`,
  });
}
