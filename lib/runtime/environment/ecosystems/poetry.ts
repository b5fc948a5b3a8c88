import { objectOf } from '../../../base/json.js';
import { script, type Ecosystem } from '../ecosystem.js';
import {
  MAKE_VENV,
  PYTHON_REGISTRY,
  pyprojectOf,
  pythonRecipe,
  testExtrasOf,
  testGroupsIn,
  usesAllExtras,
} from './python.js';

const steps = (command: string) => ({
  script: script(MAKE_VENV, `${command} --no-root --no-directory`),
  link: command,
});

export const poetry: Ecosystem = {
  language: 'Python',
  registry: PYTHON_REGISTRY,

  detect(files) {
    const pyproject = pyprojectOf(files);
    const settings = objectOf(pyproject.tool).poetry;
    if (!files.has('pyproject.toml') || (settings === undefined && !files.has('poetry.lock'))) return null;

    const { group, extras } = objectOf(settings);
    const forTests = [...testGroupsIn(extras), ...testExtrasOf(pyproject)];
    const byHand = [
      'poetry install',
      ...testGroupsIn(group).map((name) => `--with ${name}`),
      ...(usesAllExtras(files) ? ['--all-extras'] : forTests.map((name) => `--extras ${name}`)),
    ].join(' ');

    const lockFiles = files.matching('poetry.{lock,toml}', '**/pyproject.toml', '**/*.whl', '!**/tests/**');
    const recipe = pythonRecipe(files, lockFiles, 'pip install poetry');

    return {
      ...recipe,
      tools: [{ name: 'poetry' }, { name: 'python3' }],
      install: {
        byHand,
        ...steps(byHand),
        variant: { of: /^poetry (install|sync)\b/, steps },
        start: MAKE_VENV,
        linkIgnoresSetup: true,
        folders: ['.venv'],
      },
      env: { ...recipe.env, POETRY_VIRTUALENVS_IN_PROJECT: 'true', POETRY_KEYRING_ENABLED: 'false' },
    };
  },
};
