import { hostname } from 'node:os';
import { isAbsolute, relative } from 'node:path';
import * as z from 'zod';
import { contentKey } from '../../base/hash.js';
import { homeOf } from '../../base/home.js';
import { InputError } from '../../base/input-error.js';
import { isWithin } from '../../base/paths.js';
import type { InstalledAgent } from '../../runtime/agents/agents.js';
import { resolveMounts } from '../../runtime/agents/install/command.js';
import { digestOf } from '../../runtime/agents/install/digest.js';
import { getJson } from '../../storage/store/store.js';
import type { Cell } from './open-run.js';

const pinSchema = z.object({ schema_version: z.literal(1), digest: z.string() });

/** The agent is no longer the one that the run has measured so far. */
export class AgentChanged extends InputError {
  constructor({ identity }: Cell, change: string) {
    super(
      `The agent "${identity.agent}" has changed since this run began: ${change}. A run never mixes two agents. Put it back and resume, or start a new run.`,
    );
  }
}

/** One of the things that make up an agent, as it is now. */
export interface AgentPart {
  /** What a message calls it. */
  name: string;
  /** Where the store keeps the digest that it had in the run's first result. */
  key: string;
  digest: string;
}

function pathsOf({ root }: Cell, { config, definition, mounts, argv }: InstalledAgent) {
  const mounted = resolveMounts(config, root, process.env);
  // A whole repository or home changes all the time, so of such a mount only the files in the command count.
  const isWide = (mount: string) => isWithin(root, mount) || isWithin(homeOf(process.env), mount);
  const named = argv.filter(
    (arg) =>
      isAbsolute(arg) && !isWide(arg) && mounted.some((mount) => isWide(mount) && isWithin(arg, mount)),
  );

  // A known CLI is told by its version, and Assay's own agents by its build.
  const program = definition.dialect === null ? mounts.filter((path) => !mounted.includes(path)) : [];
  return { files: [...mounted.filter((mount) => !isWide(mount)), ...named], program };
}

export async function partsOf(cell: Cell, agent: InstalledAgent): Promise<AgentPart[]> {
  const { run, root, identity, storage } = cell;
  const { files, program } = pathsOf(cell, agent);

  async function part(name: string, paths: string[], isInRepository: boolean): Promise<AgentPart> {
    // Machines share the repository's files, but each has an install of its own.
    const id = contentKey([identity.agent, name, isInRepository ? null : hostname()]);
    return {
      name,
      key: run.key(`shared/agent-${id}.json`),
      digest: contentKey(await Promise.all(paths.map(digestOf))),
    };
  }

  return Promise.all([
    ...files
      .filter((path) => !isWithin(path, storage.stateDir))
      .map((path) =>
        isWithin(path, root) ? part(relative(root, path), [path], true) : part(path, [path], false),
      ),
    ...(program.length > 0 ? [part(`its program ${agent.config.command?.[0] ?? ''}`, program, false)] : []),
  ]);
}

/** Throws unless the agent has the planned version, and each part is as it was in the run's first result. */
export async function requireSameAgent(cell: Cell, agent: InstalledAgent, parts: AgentPart[]): Promise<void> {
  if (agent.definition.cli && agent.version !== cell.agent.version) {
    throw new AgentChanged(
      cell,
      `it was version ${cell.agent.version ?? 'unknown'}, and is now ${agent.version ?? 'unknown'}`,
    );
  }

  for (const { name, key, digest } of parts) {
    const pinned = await getJson(cell.run.store, key, pinSchema);
    if (pinned && pinned.digest !== digest) throw new AgentChanged(cell, `${name} is different`);
  }
}

/**
 * Throws unless an agent that gave a result is as it was when it started. The first such result fixes the agent for
 * the run, so one that has only ever failed to start can still be repaired.
 */
export async function pinAgent(cell: Cell, agent: InstalledAgent, atStart: AgentPart[]): Promise<void> {
  const now = await partsOf(cell, agent);
  const changed = now.find(({ digest }, index) => digest !== atStart[index]?.digest);
  if (changed) throw new AgentChanged(cell, `${changed.name} is different`);

  for (const { key, digest } of now) {
    if (!(await cell.run.store.get(key)))
      await cell.run.store.create(key, JSON.stringify({ schema_version: 1, digest }));
  }
  await requireSameAgent(cell, agent, now);
}
