import type { Cards } from "../cards/cards.ts";
import { describeProblem } from "../config/problem.ts";
import type { Places } from "../fleet/places.ts";
import type { Presence } from "../fleet/presence.ts";
import { Emitter } from "../os/emitter.ts";
import { type Env, tilde } from "../os/paths.ts";
import type { Room } from "../room/room.ts";
import type { Settings } from "../room/settings.ts";
import { type Alert, buildModel, type Model, type ProcessRow } from "./view/model.ts";

export interface Sources {
  room: Room;
  cards: Cards;
  places: Places;
  presence: Presence;
  settings: Settings;
  env: Env;
}

/** The model of the room as it is now, built when it is first asked for after a change. */
export class RoomView {
  readonly changed = new Emitter();
  private built: Model | undefined;

  constructor(private readonly sources: Sources) {
    const invalidate = (): void => {
      this.built = undefined;
      this.changed.emit();
    };
    sources.cards.changed.on(invalidate);
    sources.presence.surveyed.on(invalidate);
  }

  get model(): Model {
    const { cards, places, settings, env } = this.sources;
    this.built ??= buildModel({
      root: places.root,
      path: tilde(places.root, env),
      cards: cards.all,
      processes: this.processRows(),
      alerts: this.alerts(),
      config: settings.config,
      now: Date.now(),
    });
    return this.built;
  }

  private processRows(): ProcessRow[] {
    const { room, cards, places, presence } = this.sources;
    const taken = new Set(cards.all.map((card) => card.agent.pane));
    const rows: ProcessRow[] = [];
    for (const { id, cwd } of room.panes.values()) {
      const program = taken.has(id) ? undefined : presence.programs.of(id);
      if (program) rows.push({ ...program, type: "process", key: id, pane: id, place: places.of(cwd || places.root) });
    }
    return rows;
  }

  private alerts(): Alert[] {
    const { settings, env } = this.sources;
    const problem = settings.problems.find(({ severity }) => severity === "error");
    return problem ? [{ text: describeProblem({ ...problem, file: tilde(problem.file, env) }), fix: problem.fix }] : [];
  }
}
