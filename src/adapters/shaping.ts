import type { Complaint } from "../config/complaints.ts";
import type { Env } from "../os/paths.ts";
import type { LaunchPlace } from "./launch.ts";

/** The tools that a profile leaves an agent, under Claude's names. */
export interface Tools {
  names: string[];
  /** The only types of its own subagents that it may start. */
  children?: string[];
}

/** What a profile sets beside mode, model and effort. Whatever is absent stays as the user has configured it. */
export interface Shape {
  fast?: boolean;
  /** Tokens. */
  autoCompact?: number;
  tools?: Tools;
  /** Takes away its tool for asking the user. */
  silent?: boolean;
  /** Replaces the vendor's prompt. */
  systemPromptFile?: string;
  /** The directories of the skills that the model may not invoke. */
  withheldSkills?: string[];
}

/** How a profile's settings are spelt for an agent. Text to append travels with the briefing. */
export interface Shaping {
  /** The models that imply this agent. Without it, the agent runs whichever model it is given. */
  models?: RegExp;
  /** Without it, any word is passed on. */
  efforts?: readonly string[];
  /** The tools that it comes with. Other names are passed on too. */
  tools?: readonly string[];
  toolsProblem?(tools: Tools): Complaint | undefined;
  skills?: {
    /** Where the user's own skills are, and the library's are linked. */
    root(env: Env): string;
    /** Further directories that it finds skills in. */
    otherRoots(place: LaunchPlace): string[];
    /** The file of a skill, and the value in it, that keep the model from invoking the skill. */
    userOnly: { file: string; key: readonly string[]; value: boolean };
  };
  /** The user's own `args`, which win, with the shape added. */
  shaped(place: LaunchPlace, shape: Shape): string[];
}
