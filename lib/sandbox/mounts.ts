import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../package/find-program.js';
import { packagePath } from '../package/paths.js';
import { isWithin } from './folders.js';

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

const TOOLS_FOLDER = '/assay/bin';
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

function describeSystem(): { flags: string[]; mounts: string[] } {
  const present = SYSTEM_FOLDERS.filter((path) => existsSync(path));
  const linked = present.filter((path) => lstatSync(path).isSymbolicLink());
  const { links, mounts } = toolchain();

  return {
    flags: [
      ...linked.flatMap((path) => ['--symlink', readlinkSync(path), path]),
      ...Object.entries(links).flatMap(([name, target]) => ['--symlink', target, join(TOOLS_FOLDER, name)]),
    ],
    mounts: [...present, ...SYSTEM_SETTINGS, ...mounts, packagePath('dist', 'programs')],
  };
}

let system: ReturnType<typeof describeSystem> | undefined;

/** The bubblewrap flags that show the system and `mounts` read-only, and cover whatever of `hide` they reveal. */
export function mountFlags(mounts: readonly string[], hide: readonly string[]): string[] {
  system ??= describeSystem();

  const hidden = hide.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const steps = [
    ...[...system.mounts, ...mounts]
      .filter((path) => existsSync(path))
      .map((path) => ({ path, shows: true })),
    ...hidden.map((path) => ({ path, shows: false })),
  ];

  const flags = [...system.flags];
  const applied: typeof steps = [];

  // Outer paths go first, so that the innermost rule about a path is the one that holds.
  for (const step of steps.sort((a, b) => a.path.length - b.path.length)) {
    const isVisible = applied.findLast(({ path }) => isWithin(step.path, path))?.shows ?? false;
    if (isVisible === step.shows) continue;
    applied.push(step);

    if (!step.shows) {
      flags.push(
        ...(statSync(step.path).isDirectory() ? ['--tmpfs'] : ['--ro-bind', '/dev/null']),
        step.path,
      );
    } else if (!system.flags.includes(step.path) || !lstatSync(step.path).isSymbolicLink()) {
      flags.push('--ro-bind', step.path, step.path);
    }
  }
  return flags;
}
