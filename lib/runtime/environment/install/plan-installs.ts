import { posix } from 'node:path';
import type { EnvironmentConfig } from '../../../domain/environment.js';
import type { Detected } from '../detect.js';
import { script } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';
import { DEPENDENCY_FOLDERS } from './folders.js';
import type { OwnInstall } from './own.js';
import type { SharedInstall } from './shared.js';

/** The lock files of package managers that are not detected. */
const OTHER_LOCK_FILES = ['*{.lock,-lock.*,.lockb}', '{Gemfile,Pipfile,composer.json,deno.json,mix.exs}'];
/** Signs that a command builds or installs the project itself, which it might seem to do with no source. */
const NEEDS_SOURCE = [
  /\s["']?\.\/?(\[|["']?(\s|;|$))/,
  /(^|\s)(run|build|exec|npx|make)(\s|$)/,
  /\b(uv sync|poetry (install|sync)|pdm (install|sync))\b(?![^;&|]*--no-(install|root|self))/,
];

/** One install: what all snapshots share, what each then adds, and what each runs instead if sharing fails. */
export interface PlannedInstall {
  shared?: SharedInstall;
  link?: OwnInstall;
  alone?: OwnInstall;
}

function detectedInstall({ name, install, lockFiles, reduced }: Detected, extra: string[]): PlannedInstall[] {
  if (!install) return [];

  const { byHand, folders, link, linkIgnoresSetup, readsSource } = install;
  const step = {
    label: `The ${name} install, "${byHand}",`,
    fix: 'Fix the project or the network, or give your own command in "environment.setup".',
    folders,
  };

  return [
    {
      shared: { ...step, script: install.script, readsSource, lockFiles: [...lockFiles, ...extra], reduced },
      link: link === undefined ? undefined : { ...step, script: link, ignoresSetup: linkIgnoresSetup },
      alone: readsSource ? undefined : { ...step, script: script(install.start ?? false, byHand) },
    },
  ];
}

function customInstall(
  command: string,
  detected: Detected[],
  files: ProjectFiles,
  extra: string[],
): PlannedInstall {
  const step = {
    script: script(...detected.flatMap(({ install }) => install?.start ?? []), command),
    label: `environment.setup: "${command}"`,
    fix: 'Fix the command.',
  };
  const folders = [...DEPENDENCY_FOLDERS, ...detected.flatMap(({ install }) => install?.folders ?? [])];
  const alone = { ...step, folders };
  if (NEEDS_SOURCE.some((sign) => sign.test(command))) return { alone };

  const named = command.split(/[\s;&|()<>'"=]+/).map((word) => posix.normalize(word));
  const lockFiles = [
    ...detected.flatMap((found) => found.lockFiles),
    ...files.matching(...OTHER_LOCK_FILES),
    ...named.filter((path) => files.has(path)),
    ...extra,
  ];
  const links = detected.flatMap(({ install }) => (install?.linksAfterAnySetup && install.link) ?? []);
  const link = {
    ...alone,
    script: script(...links),
    label: `After environment.setup, "${links.join(' && ')}"`,
  };

  return { shared: { ...step, lockFiles }, link: links.length > 0 ? link : undefined, alone };
}

/** The ecosystem whose install a command is, with that command in the place of its own. Null if it does anything else. */
function asVariant(command: string, detected: Detected[]): Detected | null {
  for (const { install, ...found } of detected) {
    if (!install?.variant?.of.test(command)) continue;

    const runsMore = /[;&|`\n]|\$\(/.test(command.replace(install.variant.of, ''));
    if (!runsMore)
      return { ...found, install: { ...install, ...install.variant.steps(command), byHand: command } };
  }
  return null;
}

/** The installs of a snapshot. `custom` is a command of the user's own that takes the place of the detected ones. */
export function planInstalls(
  detected: Detected[],
  custom: string | undefined,
  files: ProjectFiles,
  config: EnvironmentConfig,
): PlannedInstall[] {
  const extra = files.matching(...(config.lockFiles ?? []));
  if (custom === undefined) return detected.flatMap((found) => detectedInstall(found, extra));

  const variant = asVariant(custom, detected);
  return variant ? detectedInstall(variant, extra) : [customInstall(custom, detected, files, extra)];
}
