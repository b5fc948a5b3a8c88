import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-paths.js';

export const TOOLS_FOLDER = packagePath('.cache', 'ecosystems');

/** They come last, so that `python3` is the machine's own. */
export const PATH_WITH_TOOLS = [
  process.env.PATH,
  ...['node_modules/.bin', 'python/bin', 'gradle/bin'].map((folder) => join(TOOLS_FOLDER, folder)),
].join(':');
