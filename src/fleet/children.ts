import type { AgentEvent } from "../adapters/events.ts";

/** A subagent that the agent started by its own means. */
export interface Child {
  id: string;
  role?: string | undefined;
  task?: string | undefined;
  model?: string | undefined;
  transcript?: string | undefined;
  startedAt: number;
  /** When it was last given more work after an end. */
  wokenAt?: number | undefined;
  endedAt?: number | undefined;
}

interface Family {
  children: Child[];
  delegated: string[];
}

const MAX_CHILDREN = 200;

export function isWorking(child: Child): boolean {
  return child.endedAt === undefined;
}

/** An end from before a child's latest work began, as its own record is full of, ends nothing. */
export function endChildren(children: Child[], at: number, matches: (child: Child) => boolean): Child[] {
  return children.map((child) =>
    isWorking(child) && (child.wokenAt ?? child.startedAt) <= at && matches(child) ? { ...child, endedAt: at } : child,
  );
}

export function nextChildren({ children, delegated }: Family, event: AgentEvent): Family {
  const change = (id: string, update: (child: Child) => Partial<Child>): Child[] => {
    const known = children.some((child) => child.id === id)
      ? children
      : [...makeRoom(children), { id, startedAt: event.at }];
    return known.map((child) => (child.id === id ? { ...child, ...update(child) } : child));
  };
  // A child that has ended can be given more work.
  const woken = ({ endedAt }: Child): Partial<Child> =>
    endedAt !== undefined && endedAt < event.at ? { endedAt: undefined, wokenAt: event.at } : {};

  if (event.type === "delegated") return { children, delegated: [...delegated, event.task] };
  if (event.type === "child_started") {
    const { role, transcript } = event;
    const start = (child: Child) => ({
      ...woken(child),
      role,
      transcript,
      task: event.task ?? child.task ?? delegated[0],
      model: event.model ?? child.model,
    });
    return { children: change(event.child, start), delegated: delegated.slice(1) };
  }
  if (event.type === "child_described")
    return { children: change(event.child, () => ({ task: event.task, model: event.model })), delegated };
  if (event.type === "child_ended") {
    const known = change(event.child, () => ({}));
    return { children: endChildren(known, event.at, (child) => child.id === event.child), delegated };
  }
  if (event.type === "tool_started" && children.some((child) => child.id === event.child)) {
    return { children: change(event.child as string, woken), delegated };
  }
  if (event.type === "turn_ended" && event.background) {
    const { background } = event;
    return { children: endChildren(children, event.at, (child) => !background.includes(child.id)), delegated };
  }
  return { children, delegated: event.type === "turn_started" ? [] : delegated };
}

function makeRoom(children: Child[]): Child[] {
  return children.length < MAX_CHILDREN
    ? children
    : children.toSpliced(
        Math.max(
          0,
          children.findIndex((child) => !isWorking(child)),
        ),
        1,
      );
}
