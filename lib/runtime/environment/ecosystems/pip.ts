import { uniq } from 'es-toolkit';
import { objectOf, objectsOf, textOf, textsOf, type JsonObject } from '../../../base/json.js';
import { shellWord } from '../../../base/shell.js';
import { script, type Ecosystem } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';
import {
  MAKE_VENV,
  PYTHON_REGISTRY,
  pyprojectOf,
  pythonRecipe,
  testExtrasOf,
  testGroupsIn,
} from './python.js';

const namedRequirements = (names: string) => [
  `requirements{-,_,/}${names}.txt`,
  `${names}{-,_}requirements.txt`,
];

const EXTRA_FOR_TESTS = /(?:['"]|^)(test(?:s|ing)?|dev)['"]?\]?\s*[:=]/m;

/** The names of the packages that were installed from a folder or file of the project. */
const LOCAL_PACKAGES = `{ pip list --editable --format=freeze; pip freeze | grep ' @ file:'; } | sed 's/[= ].*//'`;

function requirementFiles(files: ProjectFiles): string[] {
  const forTests = files.matching(...namedRequirements('test{,s,ing}'), 'test{,s}/requirements.txt');
  const others = forTests.length > 0 ? forTests : files.matching(...namedRequirements('dev{,elopment}'));
  return [...files.matching('requirements.txt'), ...others];
}

function groupEntries(groups: JsonObject, name: string, seen: string[] = []): string[] {
  if (seen.includes(name)) return [];
  const included = objectsOf(groups[name]).map((entry) => textOf(entry['include-group']));
  return [
    ...textsOf(groups[name]),
    ...included.flatMap((other) => groupEntries(groups, other, [...seen, name])),
  ];
}

/** The extra for tests in `setup.py` or `setup.cfg`. The former may fill a variable with its extras before it names them. */
function setuptoolsExtra(text: string): string[] {
  const start = text.search(/extras_require/i);
  if (start < 0) return [];

  const found = EXTRA_FOR_TESTS.exec(text.slice(start)) ?? EXTRA_FOR_TESTS.exec(text);
  return found?.slice(1) ?? [];
}

/** The project in editable mode if it is a package, and otherwise only what it depends on. */
function ownRequirements(files: ProjectFiles, pyproject: JsonObject): string[] {
  const project = objectOf(pyproject.project);
  const extras = testExtrasOf(pyproject);

  const hasLayout =
    objectOf(pyproject.tool).setuptools !== undefined || files.matching('src/*/__init__.py').length > 0;
  const isPackage =
    pyproject['build-system'] !== undefined ||
    files.has('setup.py') ||
    (pyproject.project !== undefined && hasLayout);

  if (!isPackage) {
    const optional = objectOf(project['optional-dependencies']);
    return [project.dependencies, ...extras.map((name) => optional[name])].flatMap(textsOf);
  }

  const declared = ['setup.py', 'setup.cfg'].flatMap((path) => setuptoolsExtra(files.text(path)));
  const named = uniq([...extras, ...declared]);
  return ['-e', named.length > 0 ? `.[${named.join(',')}]` : '.'];
}

/** Only a build can tell what `setup.py` needs, so the project is installed too, and then taken out again. */
function steps(command: string) {
  const install = command.replace(`${MAKE_VENV} && `, '');
  const uninstall = `for name in $(${LOCAL_PACKAGES}); do pip uninstall --yes "$name"; done`;
  return { script: script(MAKE_VENV, install, uninstall), link: install };
}

export const pip: Ecosystem = {
  language: 'Python',
  registry: PYTHON_REGISTRY,

  detect(files) {
    const pyproject = pyprojectOf(files);
    const groups = objectOf(pyproject['dependency-groups']);
    const wanted = [
      ...ownRequirements(files, pyproject),
      ...requirementFiles(files).flatMap((path) => ['-r', path]),
      ...testGroupsIn(groups).flatMap((name) => groupEntries(groups, name)),
    ];
    if (wanted.length === 0 && !pyproject.project) return null;

    // Tasks from history are checked with pytest, which also runs the tests of `unittest`.
    const hasPytest = wanted.some((word) => /^pytest\b(?!-)/.test(word));
    const install = `pip install ${[...wanted, ...(hasPytest ? [] : ['pytest'])].map(shellWord).join(' ')}`;
    const lockFiles = files.matching(
      '{pyproject.toml,setup.py,setup.cfg}',
      '{,test/,tests/}*{requirements,constraints}*.txt',
      'requirements/**',
    );

    return {
      ...pythonRecipe(files, lockFiles),
      tools: [{ name: 'python3' }],
      install: {
        byHand: `${MAKE_VENV} && .venv/bin/${install}`,
        readsSource: true,
        ...steps(install),
        variant: { of: /^(python3 -m venv \.venv && )?(\.venv\/bin\/|python3? -m )?pip3? install\b/, steps },
        start: MAKE_VENV,
        linkIgnoresSetup: true,
        folders: ['.venv'],
        offline: { PIP_NO_INDEX: '1' },
      },
    };
  },
};
