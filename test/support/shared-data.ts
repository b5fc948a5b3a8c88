import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-paths.js';

/** A path in the folder of other people's real files, which conformance tests read in place. */
export function sharedData(...parts: string[]): string {
  const root = process.env.ASSAY_CONFORMANCE_DATA ?? packagePath('..', 'shared', 'data');
  if (!existsSync(root))
    throw new Error(`There is no conformance data at ${root}. Set ASSAY_CONFORMANCE_DATA.`);
  return join(root, ...parts);
}
