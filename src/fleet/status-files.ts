import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { StatusReading } from "../adapters/adapter.ts";
import { adapterFor } from "../adapters/registry.ts";
import { ifPresent, readText } from "../os/files.ts";
import { type Watch, watchPath } from "../os/watch.ts";
import type { Spool } from "../spool/spool.ts";
import { type Agent, changeSession, nextAgent } from "./agent.ts";
import type { Fleet } from "./fleet.ts";

/** Follows the files in which agents keep their own status. */
export class StatusFiles {
  private readonly watches = new Map<string, Watch>();
  private readonly unread = new Set<string>();

  constructor(
    private readonly fleet: Fleet,
    private readonly spool: Spool,
  ) {}

  start(): void {
    this.fleet.changed.on((agents) => this.follow(agents));
    this.follow([...this.fleet.live.values()]);
  }

  /** For agents whose directory or file had not been made when they were last looked for. */
  retry(): void {
    const agents = [...this.unread].flatMap((id) => this.fleet.live.get(id) ?? []);
    this.unread.clear();
    if (agents.length > 0) this.follow(agents);
  }

  private follow(agents: Agent[]): void {
    const unread = agents.filter(
      (agent) =>
        agent.statusDirectory && !agent.ended && (!agent.activity.level || !this.watches.has(agent.statusDirectory)),
    );
    for (const directory of new Set(unread.map((agent) => agent.statusDirectory as string))) {
      const watch = this.watches.get(directory) ?? this.watch(directory);
      if (watch) this.watches.set(directory, watch);
    }
    for (const { id } of unread) this.unread.add(id);
    if (unread.length > 0) queueMicrotask(() => this.read(unread.map((agent) => agent.id)));
  }

  private watch(directory: string): Watch | undefined {
    return watchPath(directory, (name) => {
      const agents = this.fleet.live
        .values()
        .filter((agent) => agent.statusDirectory === directory && (!name || agent.job || fileName(agent) === name));
      this.read([...agents.map((agent) => agent.id)]);
    });
  }

  private async read(ids: string[]): Promise<void> {
    const news = ids.flatMap((id) => {
      const agent = this.fleet.live.get(id);
      const reading = readStatus(agent);
      const isNews = agent && reading && [hasNewLevel, hasNewSession, hasNewJob].some((has) => has(agent, reading));
      return isNews ? [{ id, reading }] : [];
    });
    if (news.length === 0) return;
    // The hook that says how a turn ended is written before the file that says it is over.
    await this.spool.drain();
    this.fleet.write(() => {
      for (const { id, reading } of news) {
        this.fleet.update(id, (agent) => withJob(agent, reading));
        this.fleet.update(id, (agent) => withSession(agent, reading));
        this.fleet.update(id, (agent) => withLevel(agent, reading));
      }
    });
  }
}

function hasNewLevel({ activity: { level: known } }: Agent, { level, at }: StatusReading): boolean {
  return level !== known?.value || (known !== undefined && at > known.at);
}

function withLevel(agent: Agent, reading: StatusReading): Agent {
  const { level, reason, at } = reading;
  return hasNewLevel(agent, reading)
    ? nextAgent(agent, { type: "level", level, reason, at, source: "status file" })
    : agent;
}

function hasNewSession({ reported, session }: Agent, { conversation }: StatusReading): boolean {
  return !reported && conversation !== undefined && conversation.session !== session;
}

/** Without hooks, only the transcript tells a finished turn from a failed or an interrupted one. */
function withSession(agent: Agent, reading: StatusReading): Agent {
  if (!hasNewSession(agent, reading)) return agent;
  return { ...(agent.session ? changeSession(agent, undefined, Date.now()) : agent), ...reading.conversation };
}

function hasNewJob(agent: Agent, { movedTo, job }: StatusReading): boolean {
  return job ? job.pid !== agent.reporter || job.label !== agent.job?.label : movedTo !== agent.job?.id;
}

/** The conversation goes on under another id, so its turn and its figures stay. */
function withJob(agent: Agent, reading: StatusReading): Agent {
  const { movedTo, job, conversation } = reading;
  if (!hasNewJob(agent, reading)) return agent;
  if (!job) return { ...agent, job: movedTo === undefined ? undefined : { id: movedTo } };
  const moved = job.pid !== agent.reporter && conversation?.session !== agent.session;
  const session = moved && { ...conversation, leftSession: agent.session };
  return { ...agent, ...session, reporter: job.pid, job: { id: job.id, label: job.label } };
}

function fileName({ kind, reporter, process }: Agent): string | undefined {
  const pid = reporter ?? process?.pid;
  return pid === undefined ? undefined : adapterFor(kind)?.statusFile?.name(pid);
}

function readStatus(agent: Agent | undefined): StatusReading | undefined {
  const directory = agent?.statusDirectory;
  if (!agent || !directory) return undefined;
  const read = (name: string | undefined): StatusReading | undefined => {
    try {
      const text = name && readText(join(directory, name));
      return text ? adapterFor(agent.kind)?.statusFile?.read(JSON.parse(text), directory) : undefined;
    } catch {
      // Caught half written. The rest of the write brings another look.
      return undefined;
    }
  };
  const own = read(fileName(agent));
  const job = agent.job?.id ?? own?.movedTo;
  if (job === undefined || own?.job?.id === job) return own;
  const others = (ifPresent(() => readdirSync(directory)) ?? []).map(read);
  return others.find((other) => other?.job?.id === job) ?? own;
}
