import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../base/package-paths.js';
import type { Disturbance } from '../../../domain/disturbance.js';

/** The state of the programs that sandboxes start from `dist/programs`. Both parts are empty when they are missing. */
export interface InstallState {
  /** The same again after a rebuild of the same source. */
  build: string;
  /** Changes whenever a program is written or replaced. */
  files: string;
}

export function installState(): InstallState {
  const folder = packagePath('dist', 'programs');

  try {
    const programs = readdirSync(folder).map((name) => statSync(join(folder, name)));
    const id = readFileSync(packagePath('dist', 'build-id'), 'utf8');
    return {
      build: [id, ...programs.map(({ size }) => size)].join(),
      files: [statSync(folder), ...programs].map(({ ino, ctimeMs }) => `${ino}@${ctimeMs}`).join(),
    };
  } catch {
    return { build: '', files: '' };
  }
}

let ownBuild = installState().build;

/** Null when the programs belong to this process's build, and have not been touched since `before`. */
export function changedInstall(before = installState()): Disturbance | null {
  const now = installState();
  ownBuild ||= now.build;
  if (now.build !== '' && now.build === ownBuild && now.files === before.files) return null;

  const reason = `Assay's own files in ${packagePath('dist')} were rebuilt, upgraded or removed. Once they are whole, restart any "assay worker" and resume.`;
  return { kind: 'install', reason, isCertain: true };
}
