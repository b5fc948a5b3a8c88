import type { Files } from '../support/files.js';

/** A small project, with a dependency from its registry, whose test fails until `source` is right. */
export interface SmallProject {
  ecosystem: string;
  /** Run by hand, before the first commit. */
  lock?: string;
  files: Files;
  /** A build that names what it compiles, which must be the project's own code and no dependency. */
  warm?: { build: string; own: RegExp; foreign: RegExp };
  /** The file with a sum in it, given the operator and a text that it must hold as a string. */
  source: (operator: string, text: string) => Files;
}

function javascript(ecosystem: string, lock: string, version: string, extra: Files = {}): SmallProject {
  return {
    ecosystem,
    lock,
    files: {
      '.gitignore': 'node_modules\n.pnp.*\n.yarn\nbuilt.js\n',
      'package.json': {
        name: 'small',
        private: true,
        workspaces: ['packages/*'],
        scripts: { test: 'node test.js', postinstall: 'echo "module.exports = 5" > built.js' },
        dependencies: { sums: version },
      },
      'packages/sums/package.json': {
        name: 'sums',
        version: '1.0.0',
        dependencies: { 'is-number': '7.0.0' },
      },
      'test.js': "require('assert').equal(require('sums').add(2, 3), require('./built.js'));",
      ...extra,
    },
    source: (operator, text) => ({
      'packages/sums/index.js': `exports.add = (a, b) => (require('is-number')(a) ? a ${operator} b : '${text}');`,
    }),
  };
}

function python(ecosystem: string, lock: string | undefined, files: Files, folder = 'src'): SmallProject {
  return {
    ecosystem,
    lock,
    files: {
      '.gitignore': '.venv\n*.egg-info\n__pycache__\n',
      'tests/test_sums.py': 'import sums\n\ndef test_add():\n    assert sums.add(2, 3) == 5\n',
      ...files,
    },
    source: (operator, text) => ({
      [`${folder}/sums/__init__.py`]: `import six\nNOTE = "${text}"\ndef add(a, b): return a ${operator} b\n`,
    }),
  };
}

const SUMS = '[project]\nname = "sums"\nversion = "1.0"\nrequires-python = ">=3.9"\ndependencies = ["six"]\n';
const buildSystem = (requirement: string, backend: string) =>
  `[build-system]\nrequires = ["${requirement}"]\nbuild-backend = "${backend}"\n`;

const JAVA_TEST = `import static org.junit.Assert.assertEquals;
public class SumsTest { @org.junit.Test public void adds() { assertEquals(5, Sums.add(2, 3)); } }`;
const javaSource: SmallProject['source'] = (operator, text) => ({
  'sums/src/main/java/Sums.java': `public class Sums { static String note = "${text}"; public static int add(int a, int b) { return a ${operator} b; } }`,
});

const tag = (name: string, ...content: string[]) => `<${name}>${content.join('')}</${name}>`;
const coordinates = (group: string, artifact: string, version: string) =>
  tag('groupId', group) + tag('artifactId', artifact) + tag('version', version);
const plugin = (name: string, version: string) =>
  tag('plugin', coordinates('org.apache.maven.plugins', `maven-${name}-plugin`, version));
const pom = (...content: string[]) => tag('project', tag('modelVersion', '4.0.0'), ...content);
const module = (name: string, ...dependencies: string[]) =>
  pom(
    tag('parent', coordinates('small', 'parent', '1')),
    tag('artifactId', name),
    tag('dependencies', ...dependencies.map((dependency) => tag('dependency', dependency))),
  );

const PLUGINS = tag(
  'build',
  tag('plugins', plugin('resources', '3.3.1'), plugin('compiler', '3.13.0'), plugin('surefire', '3.2.5')),
);

export const JUNIT_POM = pom(
  coordinates('small', 'rules', '1'),
  tag('properties', tag('maven.compiler.release', '11')),
  tag('dependencies', tag('dependency', coordinates('junit', 'junit', '4.13.2'))),
  PLUGINS,
);

export const PROJECTS: SmallProject[] = [
  javascript('npm', 'npm install --package-lock-only --ignore-scripts', '*'),
  javascript('pnpm', 'pnpm install --lockfile-only --ignore-scripts', 'workspace:*', {
    'pnpm-workspace.yaml': "packages: ['packages/*']\n",
  }),
  javascript('yarn', 'yarn install --ignore-scripts', '1.0.0'),
  javascript('bun', 'bun install --ignore-scripts', 'workspace:*'),
  python(
    'uv',
    'uv lock',
    {
      'pyproject.toml': [
        '[project]\nname = "small"\nversion = "1.0"\nrequires-python = ">=3.9"\ndependencies = ["sums"]',
        '[dependency-groups]\ntest = ["pytest"]',
        '[tool.uv.workspace]\nmembers = ["packages/*"]\n[tool.uv.sources]\nsums = { workspace = true }\n',
      ].join('\n'),
      'packages/sums/pyproject.toml': SUMS + buildSystem('hatchling', 'hatchling.build'),
    },
    'packages/sums/src',
  ),
  python('poetry', 'poetry lock', {
    'pyproject.toml': `${SUMS}${buildSystem('poetry-core', 'poetry.core.masonry.api')}[tool.poetry.group.test.dependencies]\npytest = "*"\n`,
  }),
  python('pip', undefined, {
    'setup.py':
      'from setuptools import setup\nsetup(name="sums", package_dir={"": "src"}, install_requires=["six"])\n',
    'requirements-dev.txt': 'pytest\n',
  }),
  {
    ecosystem: 'go',
    warm: { build: 'go build -x ./sums', own: /-p small\.example\/sums/, foreign: /-p (github|fmt)/ },
    lock: 'cd sums && GOWORK=off GOFLAGS=-modcacherw go mod tidy',
    files: {
      'go.work': 'go 1.21\nuse ./sums\nuse ./app\n',
      'sums/go.mod': 'module small.example/sums\ngo 1.21\nrequire github.com/google/uuid v1.6.0\n',
      'app/go.mod': 'module small.example/app\ngo 1.21\n',
      'app/app_test.go':
        'package app\nimport ("testing"; "small.example/sums")\nfunc TestAdd(t *testing.T) { if sums.Add(2, 3) != 5 { t.Fail() } }\n',
    },
    source: (operator, text) => ({
      'sums/sums.go': `// Package sums: ${text}\npackage sums\nimport "github.com/google/uuid"\nvar Note, Id = "${text}", uuid.Nil\nfunc Add(a, b int) int { return a ${operator} b }\n`,
    }),
  },
  {
    ecosystem: 'cargo',
    warm: { build: 'cargo build', own: /Compiling sums/, foreign: /Compiling itoa/ },
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[workspace]\nmembers = ["sums"]\nresolver = "2"\n',
      'sums/Cargo.toml':
        '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
      'sums/tests/add.rs': '#[test]\nfn adds() { assert_eq!(sums::add(2, 3), "5"); }\n',
    },
    source: (operator, text) => ({
      'sums/src/lib.rs': `pub static NOTE: &str = "${text}";\npub fn add(a: i32, b: i32) -> String { itoa::Buffer::new().format(a ${operator} b).into() }\n`,
    }),
  },
  {
    ecosystem: 'maven',
    files: {
      '.gitignore': 'target\n',
      'pom.xml': pom(
        coordinates('small', 'parent', '1'),
        tag('packaging', 'pom'),
        tag('modules', tag('module', 'sums'), tag('module', 'app')),
        tag('properties', tag('maven.compiler.release', '11')),
        PLUGINS,
      ),
      'sums/pom.xml': module('sums'),
      'app/pom.xml': module(
        'app',
        coordinates('small', 'sums', '1'),
        coordinates('junit', 'junit', '4.13.2'),
      ),
      'app/src/test/java/SumsTest.java': JAVA_TEST,
    },
    source: javaSource,
  },
  {
    ecosystem: 'gradle',
    files: {
      '.gitignore': 'build\n.gradle\n',
      'settings.gradle':
        "include 'sums', 'app'\ndependencyResolutionManagement { repositories { mavenCentral() } }\n",
      'sums/build.gradle': "plugins { id 'java-library' }\n",
      'app/build.gradle':
        "plugins { id 'java' }\ndependencies { implementation project(':sums'); testImplementation 'junit:junit:4.13.2' }\n",
      'app/src/test/java/SumsTest.java': JAVA_TEST,
    },
    source: javaSource,
  },
];
