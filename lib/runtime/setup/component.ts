import type { Place } from '../../base/input-error.js';
import {
  loadings,
  type Loads,
  type ProjectServer,
  type SetupComponent,
  type WatchedComponent,
} from '../../domain/setup.js';

/** New text by path. Null deletes the file. */
export type Edits = Map<string, string | null>;

/** One removable part of a set-up. */
export interface Component extends SetupComponent, Pick<WatchedComponent, 'hook'> {
  place: Place;
  /** By kind of agent. An agent that is not listed never loads it. */
  loads: Record<string, Loads>;
  /** The files and links that belong to the set-up for its sake. */
  paths: string[];
  /** Files of the project that it draws on, such as an imported `README.md`. */
  borrowed: string[];
  /** What it says outside its files' content, such as a hook's entry in the settings. */
  definition?: unknown;
  /** What the model is told of it before it is used. */
  listing: string[];
  /** What the model reads when it is used. */
  text: string;
  /** The models that it asks for. */
  models?: string[];
  server?: ProjectServer;
  pluginFolder?: string;
  /** Why it cannot start. */
  fault?: string;
  removal(): Edits | Promise<Edits>;
}

/** Something that is wrong with a set-up, though an agent runs all the same. */
export interface Problem extends Place {
  message: string;
  /** The kinds of agent that meet it. */
  agents: string[];
  /** The file that was looked for. */
  path?: string;
}

export function loadsFor({ loads }: Component, agent: string): Loads {
  return loads[agent] ?? 'never';
}

/** Records that an agent loads a component at least this often. */
export function raise(component: Component, agent: string, loads: Loads): boolean {
  const isMore = loadings.indexOf(loads) < loadings.indexOf(loadsFor(component, agent));
  if (isMore) component.loads[agent] = loads;
  return isMore;
}

export function loadedBy(agents: string[], loads: Loads): Component['loads'] {
  return Object.fromEntries(agents.map((agent) => [agent, loads]));
}
