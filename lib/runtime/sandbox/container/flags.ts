import { mkdtempSync, statSync } from 'node:fs';
import { availableParallelism, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { Image, SandboxFolders, SandboxOptions } from '../../../domain/sandbox.js';
import { CONFINED_FOLDERS as INSIDE, FOLDER_NAMES } from '../layout.js';
import { kernelLimits } from '../limits/kernel.js';
import { emptyFileIn, mountRules, readOnly, type MountRule } from '../mounts.js';
import { CONTAINER_LABEL } from './engine.js';
import { CHANGES_FOLDER, OWN_PROGRAMS } from './protocol.js';

/** Root can install packages, but not make devices. Nothing is logged, since output can hold a login. */
const CONFINEMENT = [
  ...['--rm', '--interactive', '--pull=never', '--log-driver=none', '--user=0:0', '--no-healthcheck'],
  ...['--cap-drop=MKNOD', '--cap-drop=NET_RAW'],
  // SELinux would otherwise refuse every mount, or need the user's files to be relabelled.
  '--security-opt=label=disable',
  ...['--stop-signal=SIGKILL', '--shm-size=128m'],
];

/** `--mount` takes one row of CSV, so that a path may hold any character. */
export function mountFlag(...fields: string[]): string {
  const quoted = (field: string) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
  return `--mount=${fields.map(quoted).join(',')}`;
}

export function bindFlag(source: string, target: string, ...options: string[]): string {
  return mountFlag('type=bind', `source=${source}`, `target=${target}`, ...options);
}

export function nodeIn({ node }: Image): string {
  return node === null ? 'node' : join(OWN_PROGRAMS, 'node');
}

/** The flags that every container of an image has. */
export function commonFlags({ node, workplace }: Image, name: string): string[] {
  return [
    ...CONFINEMENT,
    // A workplace's user may need `sudo`, which gives no more than other containers have from the start.
    ...(workplace ? ['--workdir=/'] : [`--workdir=${INSIDE.workspace}`, '--security-opt=no-new-privileges']),
    `--name=${name}`,
    `--label=${CONTAINER_LABEL}=${hostname()}`,
    ...(node === null ? [] : [bindFlag(node, join(OWN_PROGRAMS, 'node'), 'readonly')]),
  ];
}

/** A folder is masked by an empty one, which is writable so that a mount inside it can have its place. */
function ruleFlag({ path, access }: MountRule, changes: string): string {
  if (access !== 'none') return bindFlag(path, path, 'readonly');
  if (!statSync(path).isDirectory()) return bindFlag(emptyFileIn(dirname(changes)), path, 'readonly');
  return bindFlag(mkdtempSync(join(changes, 'mask-')), path);
}

function networkFlags({ network, image }: SandboxOptions): string[] {
  if (image?.workplace?.hasOpenNetwork) return [];
  return [`--network=${network === 'host' ? 'host' : 'none'}`];
}

/** The flags that give a container a sandbox's network, limits and read-only mounts. */
export function sandboxFlags(options: SandboxOptions, changes: string): string[] {
  const { mounts = [], hide = [], limits = {}, image } = options;
  const { bytes, threads } = kernelLimits(limits);
  const cpus = image?.workplace?.cpus;

  return [
    ...networkFlags(options),
    ...(bytes ? [`--memory=${bytes}`, `--memory-swap=${bytes}`] : []),
    ...(threads ? [`--pids-limit=${threads}`] : []),
    ...(cpus && cpus < availableParallelism() ? [`--cpus=${cpus}`] : []),
    ...mountRules(mounts.map(readOnly), hide).map((rule) => ruleFlag(rule, changes)),
  ];
}

/** The flags that give a container a sandbox's own folders on the host. */
export function folderFlags(outside: SandboxFolders, changes: string): string[] {
  return [
    ...FOLDER_NAMES.map((name) => bindFlag(outside[name], INSIDE[name])),
    bindFlag(changes, CHANGES_FOLDER),
  ];
}
