import { posix } from 'node:path';
import type { Ecosystem } from '../ecosystem.js';
import {
  PYTHON_REGISTRY,
  pyprojectOf,
  pythonRecipe,
  testExtrasOf,
  testGroupsIn,
  usesAllExtras,
} from './python.js';

/** How the lock file names a package of the project's own. */
const LOCAL_SOURCE = /^source = \{ (?:editable|virtual|directory|path) = "(.+)" \}/gm;

const steps = (command: string) => ({ script: `${command} --no-install-workspace`, link: command });

export const uv: Ecosystem = {
  language: 'Python',
  registry: PYTHON_REGISTRY,

  detect(files) {
    if (!files.has('uv.lock') || !files.has('pyproject.toml')) return null;

    const pyproject = pyprojectOf(files);
    const byHand = [
      'uv sync --frozen --all-packages',
      ...testGroupsIn(pyproject['dependency-groups']).map((group) => `--group ${group}`),
      ...(usesAllExtras(files)
        ? ['--all-extras']
        : testExtrasOf(pyproject).map((extra) => `--extra ${extra}`)),
    ].join(' ');

    const local = [...files.text('uv.lock').matchAll(LOCAL_SOURCE)]
      .flatMap(([, path = '']) => [posix.normalize(path), posix.join(path, 'pyproject.toml')])
      .filter((path) => files.has(path));
    const lockFiles = [...files.matching('{uv.lock,uv.toml,pyproject.toml}'), ...local];
    const recipe = pythonRecipe(files, lockFiles, 'pip install uv');

    return {
      ...recipe,
      // uv fetches a Python when the user has none that fits.
      tools: [
        { name: 'uv' },
        { name: 'python3', isOptional: true, ask: ['uv', 'python', 'find', '--system'] },
      ],
      install: {
        byHand,
        ...steps(byHand),
        variant: { of: /^uv sync\b(?!.*--no-install)/, steps },
        linkIgnoresSetup: true,
        folders: ['.venv'],
        offline: { UV_OFFLINE: '1', UV_NO_SYNC: '1' },
      },
      env: { ...recipe.env, UV_LINK_MODE: 'copy', UV_PYTHON_INSTALL_DIR: '{store}/python' },
    };
  },
};
