import { realpathSync } from "node:fs";
import { configDirectories, configFile } from "../config/files.ts";
import { loadConfig } from "../config/load.ts";
import { Emitter } from "../os/emitter.ts";
import { ifPresent } from "../os/files.ts";
import type { Env } from "../os/paths.ts";
import { type Watch, watchPath } from "../os/watch.ts";

/** The configuration in force, read again whenever its files change. */
export class Settings {
  readonly changed = new Emitter();
  private loaded: ReturnType<typeof loadConfig>;
  private watches: Watch[] = [];

  constructor(private readonly env: Env) {
    this.loaded = loadConfig(env);
    this.watch();
  }

  get config() {
    return this.loaded.config;
  }

  get problems() {
    return this.loaded.problems;
  }

  reload(): void {
    const before = this.loaded;
    this.loaded = loadConfig(this.env);
    this.watch();
    if (!Bun.deepEquals(before, this.loaded)) this.changed.emit();
  }

  private watch(): void {
    for (const watch of this.watches) watch.close();
    const files = (["config", "theme"] as const).map((name) => configFile(name, this.env));
    // A file that is a link into a dotfiles repository changes over there.
    const targets = files
      .flatMap((file) => ifPresent(() => realpathSync(file)) ?? [])
      .filter((target) => !files.includes(target));
    this.watches = [...configDirectories(this.env), ...targets].flatMap(
      // Only at the end of a burst, since editors save in several steps.
      (path) => watchPath(path, (name) => name === undefined && this.reload()) ?? [],
    );
  }
}
