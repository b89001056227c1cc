import { basename } from "node:path";
import { writeFileSync } from "atomically";
import {
  type Layout,
  type Pane,
  type ServerAddress,
  type Session,
  type Size,
  type Tab,
  Unreachable,
} from "../mux/multiplexer.ts";
import { multiplexer } from "../mux/registry.ts";
import { launcherPath } from "../os/build.ts";
import { Emitter } from "../os/emitter.ts";
import { UserError } from "../os/errors.ts";
import { log } from "../os/log.ts";
import type { Env } from "../os/paths.ts";
import { listSpool } from "../spool/open-rooms.ts";
import { DOUBT_MS, type Ending, unseenEnding } from "./ending.ts";
import { roomPaths } from "./paths.ts";
import { type RoomRecord, recordPath } from "./record.ts";
import type { Settings } from "./settings.ts";
import { preparePaneShells } from "./shell-path.ts";

export interface Opening {
  mux?: string | undefined;
  size?: Size | undefined;
  display?: RoomRecord["display"];
}

const RETRY_MS = 1000;

/** A room's multiplexer session, and the last listing of its panes. */
export class Room {
  /** Fires after each listing, with no layout once the session is gone. */
  readonly looked = new Emitter();
  layout: Layout | undefined;
  /** When that listing was asked for: what it shows is no older. */
  lookedAt = 0;
  /** The chord that leads to the sidebar, unless it is off or the user has bound it to something else. */
  focusKey: string | undefined;
  /** That of whoever last opened or entered the room. It holds their secrets, so it is never written anywhere. */
  environment: Env | undefined;
  private severalTabsAt = -Infinity;
  /** Set while the session can be neither seen nor taken for gone. There is no layout then, and no listing fires. */
  unreachable: Unreachable | undefined;
  private panesById = new Map<string, Pane>();
  private link: Session | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private retry: Timer | undefined;
  private nextLook: Promise<void> | undefined;

  constructor(
    readonly home: string,
    readonly state: string,
    public record: RoomRecord,
    private readonly settings: Settings,
  ) {
    if (record.server) this.connect(record.server);
    settings.changed.on(
      () => this.layout && this.assertSetup().catch((error) => log("could not bind the focus key", error)),
    );
  }

  /** True also while the last of our changes to the multiplexer are being undone. */
  get isOpen(): boolean {
    return this.link !== undefined;
  }

  get session(): Session {
    return this.requireSession();
  }

  requireSession(): Session {
    if (this.link && this.layout) return this.link;
    if (this.unreachable) throw this.unreachable;
    throw new UserError("failed", `the room of ${this.record.root} is not running`, { fix: "open it with `rimz`" });
  }

  get panes(): ReadonlyMap<string, Pane> {
    return this.panesById;
  }

  get activeTab(): Tab | undefined {
    return this.layout?.tabs.find((tab) => tab.active);
  }

  /** The pane of this room that a caller runs in. */
  paneOf(env: Env): Pane | undefined {
    const { server } = this.record;
    const place = server && multiplexer(server.mux).locate(env);
    return place?.pane !== undefined && place.socket === server?.socket ? this.panesById.get(place.pane) : undefined;
  }

  /** Resolves with a listing that was asked for after this call. Calls meanwhile share one. */
  look(): Promise<void> {
    this.nextLook ??= this.inTurn(() => {
      this.nextLook = undefined;
      return this.list();
    });
    return this.nextLook;
  }

  /** Like `look`, for those who have nobody to tell of a failure: it is logged, and tried again. */
  async lookAgain(): Promise<void> {
    if (this.unreachable && this.retry) return;
    try {
      await this.look();
    } catch (error) {
      if (!this.retry) log("could not list the panes", error);
      this.retryLater();
    }
  }

  /** Finds the session or makes it. True if it was made. */
  open(env: Env, { mux, size, display }: Opening): Promise<boolean> {
    return this.inTurn(async () => {
      this.settings.reload();
      this.environment = withoutRoom(env);
      await this.list();
      if (this.unreachable) throw this.unreachable;
      const born = !this.layout;
      const variables = this.variables(env);
      if (born) {
        const session = { name: basename(this.state), owner: this.state, cwd: this.record.root, size, variables };
        const server = await multiplexer(mux ?? this.settings.config["mux.default"]).createSession(
          session,
          withoutRoom(env),
        );
        this.save({ server, ending: undefined });
        this.connect(server);
      }
      this.save({ display: display ?? this.record.display });
      await this.list();
      await Promise.all([this.assertSetup(), born || this.session.setVariables(variables)]);
      return born;
    });
  }

  disconnect(): void {
    this.link?.disconnect();
  }

  async assertSetup(): Promise<void> {
    const wanted = this.settings.config["sidebar.focus_key"];
    const key = wanted === "off" ? undefined : wanted;
    const before = this.focusKey;
    this.focusKey = (await this.session.assertSetup(key)) ? key : undefined;
    if (this.focusKey !== before) this.lookAgain();
  }

  /** What every pane of the room has in its environment, on top of `env`. */
  variables(env: Env): Record<string, string> {
    return {
      ...preparePaneShells(this.state, launcherPath(), env),
      ...(env.RIMZ_HOME && { RIMZ_HOME: env.RIMZ_HOME }),
      ...(env.RIMZ_BUILDS && { RIMZ_BUILDS: env.RIMZ_BUILDS }),
      RIMZ_WORKSPACE_ID: this.record.id,
      RIMZ_PROJECT_ROOT: this.record.root,
      RIMZ_SPOOL: roomPaths(this.state).spool,
    };
  }

  /** Runs work between listings, so that none shows it half done. It must not wait for one itself. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private connect(server: ServerAddress): void {
    this.link = multiplexer(server.mux).connect(server, this.state, () => this.lookAgain());
  }

  private async list(): Promise<void> {
    const at = Date.now();
    let layout: Layout | undefined;
    try {
      layout = await this.link?.look();
    } catch (error) {
      if (error instanceof Unreachable) return this.loseTouch(error);
      throw error;
    }
    const wasUnreachable = this.unreachable !== undefined;
    this.unreachable = undefined;
    const { server, ending } = this.record;
    if (!layout && server && !ending) this.save({ ending: this.endingOf(server) });
    if (!layout !== !this.layout || this.lookedAt === 0 || wasUnreachable) {
      const muxPid = layout && this.record.server?.pid;
      listSpool(this.home, { name: basename(this.state), spool: roomPaths(this.state).spool, muxPid });
    }
    if ((this.layout?.tabs.length ?? 0) > 1) this.severalTabsAt = performance.now();
    this.layout = layout;
    this.lookedAt = at;
    this.panesById = new Map(layout?.tabs.flatMap((tab) => tab.panes.map((pane) => [pane.id, pane])));
    this.looked.emit();
    if (layout) return wasUnreachable ? this.assertSetup() : undefined;
    await this.link?.release();
    this.link = undefined;
  }

  private loseTouch(error: Unreachable): void {
    if (!this.unreachable) log(`could not list the panes: ${error.message}`);
    this.unreachable = error;
    this.layout = undefined;
    this.panesById = new Map();
    this.retryLater();
  }

  private retryLater(): void {
    this.retry ??= setTimeout(() => {
      this.retry = undefined;
      this.lookAgain();
    }, RETRY_MS);
  }

  /** A session that went with several tabs at once was killed, which is no way to say that its work is done. */
  private endingOf(server: ServerAddress): Ending {
    if (!this.layout) return unseenEnding(this.state, server);
    // A machine that shuts down ends the panes one by one.
    const hadOneTab = this.layout.tabs.length === 1 && performance.now() > this.severalTabsAt + DOUBT_MS;
    return { cause: this.link?.wasClosed && hadOneTab ? "closed" : "crash", at: Date.now() };
  }

  save(change: Partial<RoomRecord>): void {
    const record = { ...this.record, ...change };
    if (Bun.deepEquals(record, this.record)) return;
    this.record = record;
    writeFileSync(recordPath(this.state), JSON.stringify(record), { mode: 0o600 });
  }
}

/** An environment without what marks it as one room's or one agent's. */
export function withoutRoom(env: Env): Env {
  const marks =
    /^RIMZ_(AGENT_\w+|TEAM|CHANNEL|WORKSPACE_ID|PROJECT_ROOT|SPOOL|WORKTREE_PATH|ISOLATION|SHARED|MAILBOX|USER_TMPDIR)$/;
  const usersOwn = env.RIMZ_USER_TMPDIR === undefined ? env : { ...env, TMPDIR: env.RIMZ_USER_TMPDIR || undefined };
  return Object.fromEntries(
    Object.entries(usersOwn).filter(([name, value]) => value !== undefined && !marks.test(name)),
  );
}
