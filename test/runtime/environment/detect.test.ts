import { expect, it } from '@jest/globals';
import { asConfig, detect } from '../../../lib/runtime/environment/detect.js';
import { ProjectFiles } from '../../../lib/runtime/environment/project-files.js';
import { listFolder } from '../../../lib/runtime/sandbox/subject-files.js';
import { scratchFolder, type Files } from '../../support/scratch.js';

async function detectIn(files: Files, allowed?: Parameters<typeof detect>[1]) {
  const folder = scratchFolder(files);
  return detect(new ProjectFiles(folder, await listFolder(folder)), allowed);
}

const manifest = (more = {}) => ({
  'package.json': { scripts: { test: 'vitest' }, devDependencies: { vitest: '3' }, ...more },
});
const PACKAGE = '[project]\nname = "a"\n[build-system]\nrequires = []\n';
const PIP = 'python3 -m venv .venv && .venv/bin/pip install';

it.each<[Files, string | undefined, string | undefined]>([
  [{ ...manifest(), 'package-lock.json': '{}' }, 'npm ci', 'npm run test'],
  [manifest(), 'npm install --no-package-lock', 'npm run test'],
  ...[
    'setup(packages=find(exclude=["test"]), extras_require={"tests": ["pytz"]})',
    'EXTRAS_REQUIRE = {"tests": ["pytz"]}\nEXTRAS_REQUIRE["dev"] = []\nsetup(extras_require=EXTRAS_REQUIRE)',
    'extras = {}\nextras["tests"] = ["pytz"]\nsetup(extras_require=extras)',
  ].map((text): [Files, string, string] => [
    { 'setup.py': text },
    `${PIP} -e '.[tests]' pytest`,
    'python -m unittest',
  ]),
  [{ 'package.json': '\uFEFF{"scripts": {"test": "node --test"}}' }, undefined, 'npm run test'],
  [
    { ...manifest(), 'pnpm-lock.yaml': '', 'package-lock.json': '{}' },
    'pnpm install --frozen-lockfile',
    'pnpm run test',
  ],
  [
    { ...manifest({ packageManager: 'npm@10.0.0' }), 'yarn.lock': '', 'package-lock.json': '' },
    'npm ci',
    'npm run test',
  ],
  [{ ...manifest(), 'yarn.lock': '# yarn lockfile v1' }, 'yarn install --frozen-lockfile', 'yarn run test'],
  [{ ...manifest(), 'yarn.lock': '__metadata:\n  version: 8' }, 'yarn install --immutable', 'yarn run test'],
  [{ ...manifest({ scripts: {} }), 'bun.lockb': '' }, 'bun install --frozen-lockfile', 'bun test'],
  [
    { 'pyproject.toml': `${PACKAGE}[dependency-groups]\ndocs = []\ntests = ["pytest"]`, 'uv.lock': '' },
    'uv sync --frozen --all-packages --group tests',
    'python -m pytest',
  ],
  [
    {
      'pyproject.toml': PACKAGE,
      'uv.lock': '',
      'conftest.py': '',
      Justfile: 'test:\n  uv run --all-extras pytest',
    },
    'uv sync --frozen --all-packages --all-extras',
    'python -m pytest',
  ],
  [
    { 'pyproject.toml': '[tool.poetry.group.test.dependencies]\npytest = "*"' },
    'poetry install --with test',
    'python -m pytest',
  ],
  [
    {
      'pyproject.toml': `${PACKAGE}[project.optional-dependencies]\ntest = []\ndev = []`,
      'tests/test_a.py': 'import unittest',
    },
    `${PIP} -e '.[test]' pytest`,
    'python -m unittest discover --start-directory tests',
  ],
  [
    {
      'pyproject.toml': '[project]\nname = "app"\ndependencies = ["a>=1; os_name != \'nt\'"]',
      'test_a.py': 'def test_a(): pass',
    },
    `${PIP} 'a>=1; os_name != '\\''nt'\\''' pytest`,
    'python -m pytest',
  ],
  [
    {
      'requirements.txt': '',
      'requirements/testing.txt': '',
      'requirements/docs.txt': '',
      'requirements/dev.txt': '',
    },
    `${PIP} -r requirements.txt -r requirements/testing.txt pytest`,
    'python -m unittest',
  ],
  [
    { 'pyproject.toml': '[project]\nname = "a"', 'src/a/__init__.py': '' },
    `${PIP} -e . pytest`,
    'python -m unittest',
  ],
  [{ 'pyproject.toml': '[tool.ruff]\nline-length = 100', 'docs/package.json': '{}' }, undefined, undefined],
  [
    { 'go.mod': '', ...manifest() },
    'npm install --no-package-lock && go mod download',
    'npm run test && go test ./...',
  ],
])('works out the install and the tests of %j', async (files, setup, test) => {
  expect(asConfig(await detectIn(files))).toMatchObject({ setup, test });
});

it('takes the lock files of a workspace from its members, and not from fixtures or excluded folders', async () => {
  const [found] = await detectIn({
    ...manifest({ dependencies: { local: 'file:vendor/local' } }),
    'pnpm-workspace.yaml': 'packages: ["./packages/*", "!packages/old"]',
    'packages/a/package.json': { bin: './cli.js' },
    'packages/a/cli.js': '',
    'packages/a/index.js': '',
    'packages/old/package.json': {},
    'test/fixture/package.json': 'broken',
    'vendor/local/index.js': '',
  });

  expect(found?.lockFiles.toSorted()).toEqual([
    'package.json',
    'packages/a/cli.js',
    'packages/a/package.json',
    'pnpm-workspace.yaml',
    'vendor/local/index.js',
  ]);
});

it.each([
  [{ ...manifest(), '.nvmrc': 'v22.3.0\n' }, 'node:22-bookworm'],
  [{ 'setup.py': '', '.tool-versions': 'nodejs 20.1.0\npython 3.12.4\n' }, 'python:3.12-bookworm'],
  [{ 'Cargo.toml': '', 'rust-toolchain.toml': '[toolchain]\nchannel = "1.84.1"' }, 'rust:1.84-bookworm'],
  [
    { 'Cargo.toml': '', 'rust-toolchain.toml': '[toolchain]\nchannel = "nightly-2025-01-01"' },
    'rust:1-bookworm',
  ],
  [{ 'pom.xml': '', '.java-version': '1.8' }, 'maven:3-eclipse-temurin-8'],
])('chooses the image of the version that %j pins', async (files, image) => {
  expect((await detectIn(files)).map((found) => found.image.name)).toEqual([image]);
});

it('names a manifest that cannot be read, unless its ecosystem is left out', async () => {
  const files = { 'package.json': '{ "name": ', 'go.mod': '' };

  await expect(detectIn(files)).rejects.toThrow(
    /^package\.json {2}it cannot be read[^]*"environment\.ecosystems"/,
  );
  expect((await detectIn(files, ['go'])).map(({ name }) => name)).toEqual(['go']);
});
