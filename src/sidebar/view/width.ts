import type { Config } from "../../config/keys.ts";

const NARROWEST = 24;

export function sidebarWidth(tabWidth: number, config: Config): number {
  const share = (percent: number): number => Math.floor((tabWidth * percent) / 100);
  const wanted = share(config["theme.display.width_percent"] ?? (tabWidth > 240 ? 30 : 25));
  const capped = Math.min(wanted, config["theme.display.max_cols"], share(config["theme.display.max_percent"]));
  // In a tab too narrow for both, the work comes first.
  return Math.max(1, capped, Math.min(NARROWEST, share(50)));
}
