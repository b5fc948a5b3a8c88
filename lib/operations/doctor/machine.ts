import { statfs } from 'node:fs/promises';
import { findProgram } from '../../base/find-program.js';
import { scratchRoot } from '../../base/folders.js';
import { git } from '../../base/git.js';
import { byteSize } from '../../base/wording.js';
import type { Project } from '../../storage/project/project.js';
import type { Report } from './finding.js';

/** A few workspaces with their dependencies need about this much. */
const LOW_DISK_BYTES = 2e9;

/** False when nothing more can be checked. */
export async function checkMachine({ root }: Project, report: Report): Promise<boolean> {
  const area = 'machine';
  if (!findProgram('git')) {
    report({
      area,
      level: 'fault',
      message: 'git is not on PATH. Install it, as with "sudo apt install git".',
    });
    return false;
  }
  report({ area, level: 'ok', message: `Node ${process.versions.node}, ${await git(root, ['--version'])}` });

  const places = [
    { folder: await scratchRoot(), fix: 'Free some, or set TMPDIR to a larger folder.' },
    { folder: root, fix: 'Free some, as with "assay gc".' },
  ];
  for (const { folder, fix } of places) {
    const { bavail, bsize } = await statfs(folder);
    if (bavail * bsize < LOW_DISK_BYTES)
      report({
        area,
        level: 'warning',
        message: `The disk of ${folder} has ${byteSize(bavail * bsize)} free. ${fix}`,
      });
  }
  return true;
}
