import { posix } from 'node:path';
import type { Place } from '../../base/input-error.js';
import { textOf, type JsonObject } from '../../base/json.js';
import {
  loadings,
  type Loads,
  type ProjectServer,
  type SetupComponent,
  type WatchedComponent,
} from '../../domain/setup.js';
import type { KeyPath } from './config-file.js';

/** New text by path. Null deletes the file. */
export type Edits = Map<string, string | null>;

/** One removable part of a set-up. */
export interface Component extends SetupComponent, Pick<WatchedComponent, 'hook' | 'offers'> {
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
  /** Where a hook's line of shell is in its file. */
  commandAt?: KeyPath;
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

/** Records that an agent loads a component at least this often. True when that is more often than was known. */
export function raise(component: Component, agent: string, loads: Loads): boolean {
  const isMore = loadings.indexOf(loads) < loadings.indexOf(loadsFor(component, agent));
  if (isMore) component.loads[agent] = loads;
  return isMore;
}

export function loadedBy(agents: string[], loads: Loads): Component['loads'] {
  return Object.fromEntries(agents.map((agent) => [agent, loads]));
}

/** The skill or subagent that a file defines, by the name in its front matter or else by its own. */
export function offerOf(
  kind: 'skill' | 'subagent',
  path: string,
  fields: JsonObject,
): NonNullable<Component['offers']> {
  const file = posix.basename(kind === 'skill' ? posix.dirname(path) : path.replace(/(\.agent)?\.\w+$/, ''));
  return [{ kind, name: textOf(fields.name) || file, file }];
}
