import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attempt, retry } from 'es-toolkit';
import { isAbandoned, OWNER_MARK } from '../../../base/folders.js';
import { readProc } from '../../../base/processes.js';
import type { Limits } from '../../../domain/environment.js';
import { kernelLimits } from './kernel.js';

const CGROUP_ROOT = '/sys/fs/cgroup';

/** Joins the groups that are named before `--`, and runs the rest. It still runs where the host refuses the move. */
const JOIN =
  'while [ "$1" != -- ]; do { echo $$ > "$1/cgroup.procs"; } 2>/dev/null; shift; done; shift; exec "$@"';

export interface Cgroup {
  folders: string[];
  /** The start of a command line that runs the rest in the group. */
  launcher: string[];
  remove(): Promise<void>;
}

/** Where a new group of one controller can go. In version 2 a group with processes can have no limited child. */
function parentFor(controller: string): string {
  const lines = readProc('self', 'cgroup').split('\n');
  const pathFor = (name: string) =>
    lines.find((line) => line.split(':')[1] === name)?.replace(/^.*?:.*?:/, '');

  const own = pathFor(controller);
  return own === undefined
    ? join(CGROUP_ROOT, dirname(pathFor('') ?? '/'))
    : join(CGROUP_ROOT, controller, own);
}

/** Makes a group, and writes those of `settings` that its version has. Null when the host does not allow it. */
function makeGroup(controller: string, name: string, settings: Record<string, number>): string | null {
  const parent = parentFor(controller);
  const folder = join(parent, name);

  const [, files] = attempt(() => {
    for (const old of readdirSync(parent).filter(isAbandoned)) attempt(() => rmdirSync(join(parent, old)));
    mkdirSync(folder, { recursive: true });

    const known = Object.entries(settings).filter(([file]) => existsSync(join(folder, file)));
    for (const [file, value] of known) writeFileSync(join(folder, file), String(value));
    return known;
  });
  return files?.length ? folder : null;
}

function memorySettings(bytes: number): Record<string, number> {
  return {
    'memory.limit_in_bytes': bytes,
    'memory.memsw.limit_in_bytes': bytes,
    'memory.max': bytes,
    'memory.swap.max': 0,
  };
}

/** A control group that holds one command to its limits. It has no folders where this account may not make one. */
export function makeCgroup(limits: Limits): Cgroup {
  const { bytes, threads } = kernelLimits(limits);
  const name = `${OWNER_MARK}-${randomBytes(4).toString('hex')}`;
  const made = [
    bytes ? makeGroup('memory', name, memorySettings(bytes)) : null,
    threads ? makeGroup('pids', name, { 'pids.max': threads }) : null,
  ];
  const folders = [...new Set(made.filter((folder) => folder !== null))];

  return {
    folders,
    launcher: folders.length > 0 ? ['/bin/sh', '-c', JOIN, 'sh', ...folders, '--'] : [],
    async remove() {
      // The last processes of a namespace can take a moment to leave.
      await Promise.allSettled(
        folders.map((folder) => retry(() => rmdir(folder), { retries: 20, delay: 50 })),
      );
    },
  };
}
