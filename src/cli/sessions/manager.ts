import { basename, dirname } from "node:path";
import type { Input } from "./input.ts";

export interface Tally {
  /** Live agents by kind, the most first. */
  kinds: [kind: string, count: number][];
  needy: number;
  sessions: number;
  tokens: number;
  costUsd: number | undefined;
  promptedAt: number;
}

interface Place {
  root: string;
  /** The same with `~`. */
  path: string;
}

export interface LiveRoom extends Place {
  /** Undefined while its server does not answer. */
  tally: Tally | undefined;
}

interface Listing extends Place {
  children: string[];
}

export interface Choice {
  type: "dormant" | "here" | "child";
  root: string;
  label: string;
}

/** A filtered list and the cursor in it. */
interface Cursor {
  filter: string;
  index: number;
  /** The first item on the screen. */
  top: number;
}

export interface Manager {
  width: number;
  height: number;
  home: string;
  rooms: LiveRoom[];
  dormant: Place[];
  list: Cursor;
  filtering: boolean;
  /** Set while the new-room selector is open. */
  selector: (Cursor & { listing: Listing }) | undefined;
  notice: string | undefined;
}

export type Event =
  | Input
  | { type: "resized"; width: number; height: number }
  | { type: "surveyed"; rooms: LiveRoom[]; dormant: Place[] }
  | { type: "listed"; listing: Listing; notice: string | undefined };

export type Effect = { type: "quit" } | { type: "attach" | "create" | "browse"; root: string };

export interface Step {
  state: Manager;
  effect?: Effect | undefined;
}

/** The title, the filter and a rule; then the items; then the notice and the keys. */
const LINES_ABOVE = 3;
const LINES_BELOW = 2;
/** With the blank line after it. */
const CARD_LINES = 3;
const LONGEST_FILTER = 200;
const BLANK: Cursor = { filter: "", index: 0, top: 0 };

export function newManager(home: string): Manager {
  const closed = { filtering: false, selector: undefined, notice: undefined };
  return { width: 80, height: 24, home, rooms: [], dormant: [], list: BLANK, ...closed };
}

function matches(filter: string, text: string): boolean {
  const lower = text.toLowerCase();
  return filter
    .toLowerCase()
    .split(" ")
    .every((word) => lower.includes(word));
}

export function shownRooms({ rooms, list }: Manager): LiveRoom[] {
  return rooms.filter(({ root, path }) => matches(list.filter, `${basename(root)} ${path}`));
}

export function shownChoices({ dormant, selector }: Manager): Choice[] {
  if (!selector) return [];
  const { root, path, children } = selector.listing;
  const choices: Choice[] = [
    ...dormant.map((place): Choice => ({ type: "dormant", root: place.root, label: place.path })),
    { type: "here", root, label: path },
    ...children.map((child): Choice => ({ type: "child", root: child, label: basename(child) })),
  ];
  // By its whole path, the current directory would come before the child that is being typed.
  return choices.filter(({ type, label }) => matches(selector.filter, type === "here" ? basename(label) : label));
}

export function bodyHeight({ height }: Manager): number {
  return Math.max(0, height - LINES_ABOVE - LINES_BELOW);
}

/** How many cards or choices the screen holds. */
export function capacity(state: Manager): number {
  return Math.max(1, state.selector ? bodyHeight(state) : Math.floor((bodyHeight(state) + 1) / CARD_LINES));
}

export function reduce(state: Manager, event: Event): Step {
  switch (event.type) {
    case "resized":
      return { state: moved({ ...state, width: event.width, height: event.height }, {}) };
    case "surveyed":
      return { state: resurveyed(state, event.rooms, event.dormant) };
    case "listed":
      return { state: browsing({ ...state, notice: event.notice }, event.listing) };
    case "click":
      return clicked(state, event.line);
    case "move":
      return { state: movedBy(state, event.by) };
    case "paste":
      return { state: state.selector || state.filtering ? typed(state, event.text) : state };
    case "text":
      return wrote({ ...state, notice: undefined }, event.text);
    case "key":
      return pressed({ ...state, notice: undefined }, event.key);
  }
}

function cursorOf(state: Manager): Cursor {
  return state.selector ?? state.list;
}

function itemsOf(state: Manager): { root: string }[] {
  return state.selector ? shownChoices(state) : shownRooms(state);
}

function withCursor(state: Manager, change: Partial<Cursor>): Manager {
  if (state.selector) return { ...state, selector: { ...state.selector, ...change } };
  return { ...state, list: { ...state.list, ...change } };
}

/** Changes the cursor of the list that is showing, and keeps it on an item and on the screen. */
function moved(state: Manager, change: Partial<Cursor>): Manager {
  const changed = withCursor(state, change);
  const [count, fits, cursor] = [itemsOf(changed).length, capacity(changed), cursorOf(changed)];
  const index = Math.max(0, Math.min(cursor.index, count - 1));
  const top = Math.max(0, index - fits + 1, Math.min(cursor.top, index, count - fits));
  return withCursor(changed, { index, top });
}

function movedBy(state: Manager, by: number): Manager {
  return moved(state, { index: cursorOf(state).index + by });
}

/** The cursor follows its item, so that a room which moves up the list is never entered by mistake. */
function resurveyed(state: Manager, rooms: LiveRoom[], dormant: Place[]): Manager {
  const follow = (before: Manager): Manager => {
    const { index } = cursorOf(before);
    const item = itemsOf(before)[index];
    const after = { ...before, rooms, dormant };
    const isSame = (other: { root: string }) =>
      before.selector ? Bun.deepEquals(other, item) : other.root === item?.root;
    const found = itemsOf(after).findIndex(isSame);
    return moved(after, { index: found < 0 ? index : found });
  };
  return { ...follow(state), list: follow({ ...state, selector: undefined }).list };
}

function browsing(state: Manager, listing: Listing): Manager {
  const from = state.selector?.listing.root;
  const opened = { ...state, selector: { ...BLANK, listing } };
  if (from === undefined) return opened;
  // Going up lands on the directory that was left.
  const here = state.dormant.length;
  return moved(opened, { index: here + 1 + listing.children.indexOf(from) });
}

function typed(state: Manager, text: string): Manager {
  return moved(state, { filter: (cursorOf(state).filter + text).slice(0, LONGEST_FILTER), index: 0 });
}

function wrote(state: Manager, text: string): Step {
  if (state.selector || state.filtering) return { state: typed(state, text) };
  if (text === "j" || text === "k") return { state: movedBy(state, text === "j" ? 1 : -1) };
  if (text === "/") return { state: { ...state, filtering: true } };
  if (text === "n") return { state, effect: { type: "browse", root: state.home } };
  return { state, effect: text === "q" ? { type: "quit" } : undefined };
}

function pressed(state: Manager, key: Extract<Input, { type: "key" }>["key"]): Step {
  const { selector, filtering } = state;
  const { filter, index } = cursorOf(state);
  const act = (type: "attach" | "create" | "browse", root: string | undefined): Step => ({
    state,
    effect: root === undefined ? undefined : { type, root },
  });
  const selected = itemsOf(state)[index]?.root;
  const parent = selector && dirname(selector.listing.root);
  switch (key) {
    case "ctrl+c":
      return { state, effect: { type: "quit" } };
    case "escape":
      if (selector) return { state: moved({ ...state, selector: undefined }, {}) };
      return filtering ? { state: { ...state, filtering: false } } : { state, effect: { type: "quit" } };
    case "enter":
      return act(selector ? "create" : "attach", selected);
    case "right":
    case "tab":
      return act("browse", selector && selected);
    case "left":
      return act("browse", parent);
    case "backspace": {
      if (filter === "") return act("browse", parent);
      if (!selector && !filtering) return { state };
      const last = new Intl.Segmenter().segment(filter).containing(filter.length - 1);
      return { state: moved(state, { filter: filter.slice(0, last?.index), index: 0 }) };
    }
    case "ctrl+u":
      return { state: moved(state, { filter: "" }) };
    case "pageUp":
    case "pageDown":
      return { state: movedBy(state, key === "pageUp" ? -capacity(state) : capacity(state)) };
  }
}

/** The first click selects, and one on the selected card enters its room. */
function clicked(state: Manager, line: number): Step {
  const row = line - LINES_ABOVE;
  const slot = state.selector ? row : Math.floor(row / CARD_LINES);
  const isGap = !state.selector && row % CARD_LINES === CARD_LINES - 1;
  const cursor = cursorOf(state);
  const index = cursor.top + slot;
  const item = row < 0 || isGap || slot >= capacity(state) ? undefined : itemsOf(state)[index];
  if (!item) return { state };
  if (index === cursor.index && !state.selector) return { state, effect: { type: "attach", root: item.root } };
  return { state: moved(state, { index }) };
}
