import { UserError } from "../../os/errors.ts";

export function parseCount(value: string, flag: string): number {
  if (/^\d{1,9}$/.test(value)) return Number(value);
  throw new UserError("usage", `${flag} takes a whole number, not '${value}'`, { fix: `as in ${flag} 50` });
}
