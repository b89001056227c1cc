import type { Cards, Change } from "../cards/cards.ts";
import { describeProblem } from "../config/problem.ts";
import type { Places } from "../fleet/places.ts";
import type { Presence } from "../fleet/presence.ts";
import type { Losses } from "../launch/rebirth/losses.ts";
import { Emitter } from "../os/emitter.ts";
import { type Env, tilde } from "../os/paths.ts";
import { roomPaths } from "../room/paths.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import { damageNotice } from "../store/damage.ts";
import { plural } from "../term/format.ts";
import type { Standings } from "../worktrees/standings.ts";
import { type Alert, buildModel, type Model, type ProcessRow } from "./view/model.ts";

export interface Sources {
  room: Room;
  cards: Cards;
  places: Places;
  presence: Presence;
  settings: Settings;
  standings: Standings;
  losses: Losses;
  env: Env;
}

/** The model of the room as it is now, built when it is first asked for after a change. */
export class RoomView {
  readonly changed = new Emitter<Change>();
  private built: Model | undefined;
  /** It can only arise before a server starts, so the disk is asked again only until it is dismissed. */
  private damage: Alert | undefined;

  constructor(private readonly sources: Sources) {
    this.damage = damageNotice(roomPaths(sources.room.state).database);
    const invalidate = (change: Change): void => {
      this.built = undefined;
      this.changed.emit(change);
    };
    sources.cards.changed.on(invalidate);
    sources.losses.changed.on(() => invalidate("urgent"));
    sources.presence.surveyed.on(() => invalidate("urgent"));
    sources.standings.changed.on(({ switched }) =>
      switched ? sources.cards.remake("routine") : invalidate("routine"),
    );
  }

  get model(): Model {
    this.built ??= this.build();
    return this.built;
  }

  private build(): Model {
    const { room, cards, places, settings, standings, env } = this.sources;
    const shown = new Set<string>();
    const model = buildModel({
      root: places.root,
      path: tilde(places.root, env),
      cards: cards.roots,
      processes: this.processRows(),
      gitOf(checkout) {
        shown.add(checkout);
        return standings.of(checkout);
      },
      alerts: this.alerts(),
      focusKey: room.focusKey,
      config: settings.config,
      now: Date.now(),
    });
    standings.follow(shown);
    return model;
  }

  private processRows(): ProcessRow[] {
    const { places, presence } = this.sources;
    const rows: ProcessRow[] = [];
    for (const { id, cwd } of presence.barePanes) {
      const program = presence.programs.of(id);
      if (program) rows.push({ ...program, type: "process", key: id, pane: id, place: places.of(cwd || places.root) });
    }
    return rows;
  }

  private alerts(): Alert[] {
    const { room, settings, losses, env } = this.sources;
    const parked = losses.parked.length;
    const problem = settings.problems.find(({ severity }) => severity === "error");
    this.damage &&= damageNotice(roomPaths(room.state).database);
    return [
      ...(parked > 0 ? [{ text: `${plural(parked, "agent")} parked`, fix: "see `rimz agents resume`" }] : []),
      ...(problem ? [{ text: describeProblem({ ...problem, file: tilde(problem.file, env) }), fix: problem.fix }] : []),
      ...(this.damage ? [{ text: this.damage.text, fix: "see `rimz doctor`" }] : []),
    ];
  }
}
