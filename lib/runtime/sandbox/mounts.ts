import {
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../base/find-program.js';
import { packagePath } from '../../base/package-paths.js';
import { isWithin } from '../../base/paths.js';
import type { HostSandboxOptions } from '../../domain/sandbox.js';

export const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

/** What programs need of `/etc`. The rest of it can hold secrets and machine-wide agent settings. */
const SYSTEM_SETTINGS = [
  'alternatives',
  'ld.so.cache',
  'localtime',
  'os-release',
  'passwd',
  'group',
  'hosts',
  'resolv.conf',
  'nsswitch.conf',
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/tls/certs',
].map((name) => `/etc/${name}`);

const TOOLS_FOLDER = '/sandbox/bin';
export const NAMESPACE_PATH = [TOOLS_FOLDER, '/usr/local/bin', '/usr/bin', '/bin'];

/** Node, npm and git, wherever this host keeps them. */
function ownTools(): { links: Record<string, string>; mounts: string[] } {
  const nodePrefix = dirname(dirname(process.execPath));
  const npm = join(nodePrefix, 'lib/node_modules/npm');
  const git = realpathSync(findProgram('git') ?? '/bin/sh');
  const hasOwnLibraries = existsSync(join(nodePrefix, 'conda-meta'));
  const gitParts = ['lib', 'libexec/git-core'].map((part) => join(dirname(dirname(git)), part));

  return {
    links: {
      node: process.execPath,
      git,
      npm: join(npm, 'bin/npm-cli.js'),
      npx: join(npm, 'bin/npx-cli.js'),
    },
    mounts: [process.execPath, npm, git, ...gitParts, ...(hasOwnLibraries ? [join(nodePrefix, 'lib')] : [])],
  };
}

/** The host's top-level folders, except those that each sandbox creates for itself. */
function hostFolders(): string[] {
  const own = ['proc', 'dev', 'sandbox'];
  return readdirSync('/').flatMap((name) => (own.includes(name) ? [] : [`/${name}`]));
}

function describeSystem(): { flags: string[]; mounts: string[]; linked: string[] } {
  const present = SYSTEM_FOLDERS.filter((path) => existsSync(path));
  const linked = present.filter((path) => lstatSync(path).isSymbolicLink());
  const { links, mounts } = ownTools();

  return {
    linked,
    flags: [
      ...linked.flatMap((path) => ['--symlink', readlinkSync(path), path]),
      ...Object.entries(links).flatMap(([name, target]) => ['--symlink', target, join(TOOLS_FOLDER, name)]),
    ],
    mounts: [...present, ...SYSTEM_SETTINGS, ...mounts, packagePath('dist', 'programs')],
  };
}

let system: ReturnType<typeof describeSystem> | undefined;

export interface MountRule {
  path: string;
  access: 'write' | 'read' | 'none';
}

/** The rules that show `shown` and mask `hide` inside it, outer paths first, less those that would change nothing. */
export function mountRules(shown: MountRule[], hide: string[]): MountRule[] {
  const masks = hide
    .filter((path) => existsSync(path))
    .map((path): MountRule => ({ path: realpathSync(path), access: 'none' }));
  const rules = [...shown.filter(({ path }) => existsSync(path)), ...masks];
  const applied: MountRule[] = [];

  for (const rule of rules.sort((a, b) => a.path.length - b.path.length)) {
    if (accessTo(rule.path, applied) !== rule.access) applied.push(rule);
  }
  return applied;
}

function accessTo(target: string, rules: MountRule[]): MountRule['access'] {
  return rules.findLast(({ path }) => isWithin(target, path))?.access ?? 'none';
}

/** What masks a file. `/dev/null` would do only where devices may be opened, and programs stop at a refusal. */
export function emptyFileIn(scratch: string): string {
  const file = join(scratch, 'empty');
  writeFileSync(file, '');
  return file;
}

function flagsFor({ path, access }: MountRule, scratch: string): string[] {
  if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', emptyFileIn(scratch), path];
}

/** The bubblewrap flags that mount the system folders, the toolchain and `mounts`, and mask `hide` inside them. */
export function mountFlags(
  { mounts = [], hide = [], toolchain, wholeHost }: HostSandboxOptions,
  scratch: string,
): string[] {
  const { flags, linked, mounts: systemMounts } = (system ??= describeSystem());
  const isLinked = (path: string) => linked.some((folder) => isWithin(path, folder));

  const shown = [
    ...(wholeHost ? hostFolders() : []).map((path): MountRule => ({ path, access: 'write' })),
    ...(wholeHost ? [packagePath('dist', 'programs')] : systemMounts).map(readOnly),
    ...[...mounts, ...(toolchain?.mounts ?? [])].map(readOnly),
  ];
  const rules = mountRules(shown, [...hide, ...(toolchain?.hide ?? [])]).filter(
    ({ path }) => !isLinked(path),
  );
  const links = Object.entries(toolchain?.links ?? {}).filter(
    ([path]) => !isLinked(path) && accessTo(path, rules) === 'none',
  );

  return [
    ...flags,
    ...rules.flatMap((rule) => flagsFor(rule, scratch)),
    ...links.flatMap(([path, target]) => ['--symlink', target, path]),
  ];
}

export function readOnly(path: string): MountRule {
  return { path, access: 'read' };
}
