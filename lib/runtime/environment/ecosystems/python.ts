/** What uv, Poetry and pip have in common. */
import { omit, pick } from 'es-toolkit';
import { parse, stringify } from 'smol-toml';
import { objectOf, type JsonObject } from '../../../base/json.js';
import { pinnedVersion, type Recipe, type RegistrySettings } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';

const MOST_TESTS_READ = 50;
export const MAKE_VENV = 'python3 -m venv .venv';
const configHome = (env: NodeJS.ProcessEnv) => env.XDG_CONFIG_HOME ?? '~/.config';

export const PYTHON_REGISTRY: RegistrySettings = {
  files: (env) => ({
    '.config/pip/pip.conf': [env.PIP_CONFIG_FILE, `${configHome(env)}/pip/pip.conf`],
    '.pip/pip.conf': ['~/.pip/pip.conf', '~/Library/Application Support/pip/pip.conf', '/etc/pip.conf'],
    '.config/uv/uv.toml': [env.UV_CONFIG_FILE, `${configHome(env)}/uv/uv.toml`, '/etc/uv/uv.toml'],
    '.config/pypoetry/auth.toml': [`${configHome(env)}/pypoetry/auth.toml`],
  }),
  variables:
    /^(PIP_((EXTRA_)?INDEX_URL|FIND_LINKS|NO_INDEX|CERT|TRUSTED_HOST|PROXY|(DEFAULT_)?TIMEOUT)|UV_(.*INDEX.*|FIND_LINKS|NATIVE_TLS|HTTP_TIMEOUT|PYTHON_INSTALL_MIRROR)|POETRY_(HTTP_BASIC|CERTIFICATES)_.*)$/,
};

export const pyprojectOf = (files: ProjectFiles, path = 'pyproject.toml') => files.parsed(path, parse);

/** The names, among a table's keys, of the groups or extras that tests need. */
export function testGroupsIn(table: unknown): string[] {
  const names = Object.keys(objectOf(table));
  const forTests = names.filter((name) => /^test(s|ing)?$/.test(name));
  return forTests.length > 0 ? forTests : names.filter((name) => /^dev(elop(ment)?)?$/.test(name));
}

export function testExtrasOf(pyproject: JsonObject): string[] {
  return testGroupsIn(objectOf(pyproject.project)['optional-dependencies']);
}

/** Whether the project's own scripts install every extra, as one does whose tests cover its optional parts. */
export function usesAllExtras(files: ProjectFiles): boolean {
  const scripts = files.matching(
    '{[Jj]ustfile,Makefile,tox.ini,noxfile.py}',
    '.github/workflows/*.{yml,yaml}',
  );
  return scripts.some((path) => files.text(path).includes('--all-extras'));
}

/** Without the settings of linters and test runners, which change more often than dependencies do. */
function reducedPyproject(files: ProjectFiles, path: string): string {
  const pyproject = pyprojectOf(files, path);
  const project =
    pyproject.project && omit(objectOf(pyproject.project), ['classifiers', 'urls', 'description']);
  return stringify({ ...pyproject, project, tool: pick(objectOf(pyproject.tool), ['uv', 'poetry']) });
}

function usesPytest(files: ProjectFiles): boolean {
  const settings = files.matching('{pyproject.toml,setup.cfg,setup.py,tox.ini}', '{,requirements/}*.txt');
  const tests = files.matching('**/{test_*,*_test}.py').slice(0, MOST_TESTS_READ);

  return (
    files.matching('**/conftest.py', '{,.}pytest.{ini,toml}').length > 0 ||
    settings.some((path) => /\bpytest\b/.test(files.text(path))) ||
    tests.some((path) => /^(def test|(import|from) pytest)/m.test(files.text(path)))
  );
}

/** By itself `unittest` looks only in packages, and passes when it finds nothing. */
function unittestFor(files: ProjectFiles): string {
  const folder = ['tests', 'test'].find(
    (name) => !files.has(`${name}/__init__.py`) && files.matching(`${name}/test*.py`).length > 0,
  );
  return folder === undefined
    ? 'python -m unittest'
    : `python -m unittest discover --start-directory ${folder}`;
}

/** The parts of a recipe for a project with a virtual environment in `.venv`. */
export function pythonRecipe(files: ProjectFiles, lockFiles: string[], inImage?: string) {
  const pyprojects = lockFiles.filter((path) => path.endsWith('pyproject.toml'));
  const version = pinnedVersion(files, /^python$/, '.python-version') ?? '3.13';

  return {
    test: usesPytest(files) ? 'python -m pytest' : unittestFor(files),
    lockFiles: [...lockFiles, ...files.matching('.python-version')],
    reduced: Object.fromEntries(pyprojects.map((path) => [path, reducedPyproject(files, path)])),
    env: { VIRTUAL_ENV: '{workspace}/.venv' },
    path: ['{workspace}/.venv/bin'],
    image: { name: `python:${version}-bookworm`, folders: ['/usr/local'], run: inImage },
  } satisfies Partial<Recipe>;
}
