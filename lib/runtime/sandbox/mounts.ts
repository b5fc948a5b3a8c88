import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../base/find-program.js';
import { packagePath } from '../../base/package-paths.js';
import { isWithin } from '../../base/paths.js';
import type { SandboxOptions } from '../../domain/sandbox.js';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

/** What programs need of `/etc`. The rest of it can hold secrets and machine-wide agent settings. */
const SYSTEM_SETTINGS = [
  ...['alternatives', 'ld.so.cache', 'localtime', 'os-release', 'passwd', 'group'],
  ...[
    'hosts',
    'resolv.conf',
    'nsswitch.conf',
    'ssl/certs',
    'ssl/cert.pem',
    'ssl/openssl.cnf',
    'pki/tls/certs',
  ],
].map((name) => `/etc/${name}`);

const TOOLS_FOLDER = '/sandbox/bin';
export const NAMESPACE_PATH = [TOOLS_FOLDER, '/usr/local/bin', '/usr/bin', '/bin'];

/** Node, npm and git, wherever this host keeps them. */
function toolchain(): { links: Record<string, string>; mounts: string[] } {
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
  const { links, mounts } = toolchain();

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

interface Rule {
  path: string;
  access: 'write' | 'read' | 'none';
}

function flagsFor({ path, access }: Rule): string[] {
  if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

/** The bubblewrap flags that mount the system folders and `mounts`, and mask any path of `hide` inside them. */
export function mountFlags({ mounts = [], hide = [], wholeHost }: SandboxOptions): string[] {
  system ??= describeSystem();
  const present = (paths: string[]) => paths.filter((path) => existsSync(path));

  const rules: Rule[] = [
    ...present(wholeHost ? hostFolders() : []).map((path) => ({ path, access: 'write' as const })),
    ...present(wholeHost ? [packagePath('dist', 'programs')] : system.mounts).map(readOnly),
    ...present(mounts).map(readOnly),
    ...present(hide).map((path) => ({ path: realpathSync(path), access: 'none' as const })),
  ];

  // Outer paths go first, so that the innermost rule about a path is the one that holds.
  const applied: Rule[] = [];
  for (const rule of rules.sort((a, b) => a.path.length - b.path.length)) {
    const isLinked = system.linked.some((folder) => isWithin(rule.path, folder));
    const access = applied.findLast(({ path }) => isWithin(rule.path, path))?.access ?? 'none';
    if (access !== rule.access && !isLinked) applied.push(rule);
  }
  return [...system.flags, ...applied.flatMap(flagsFor)];
}

function readOnly(path: string): Rule {
  return { path, access: 'read' };
}
