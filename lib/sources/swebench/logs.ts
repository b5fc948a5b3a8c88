/** Reads a test log into the names that SWE-bench's rows list, odd as some of those are. */
import { stripVTControlCharacters } from 'node:util';

export type Status = 'passed' | 'failed' | 'error' | 'skipped';
export type Statuses = Map<string, Status>;

type Found = [name: string, status: Status];
type Reader = (lines: string[]) => Iterable<Found>;

const PYTEST: Record<string, Status> = {
  PASSED: 'passed',
  XFAIL: 'passed',
  FAILED: 'failed',
  ERROR: 'error',
  SKIPPED: 'skipped',
};

/** A reader of lines that each hold one result. The pattern's groups are `name` and `mark`. */
function byLine(pattern: RegExp, marks: Record<string, Status>): Reader {
  return (lines) =>
    lines.flatMap((line): Found[] => {
      const { name, mark = '' } = pattern.exec(line.trim())?.groups ?? {};
      const status = marks[mark];
      return name === undefined || !status ? [] : [[name.trim(), status]];
    });
}

/** Reads the summary of `-rA`, and the lines of `-v`. `spell` gives the names by which a row may know a test. */
function pytest(spell: (name: string) => string[]): Reader {
  const summary = /^(?<mark>PASSED|XFAIL|FAILED|ERROR|SKIPPED) +(?!\[\d+\] )(?<rest>\S.*)/;
  const verbose = /^(?<rest>\S+::.*?) (?<mark>PASSED|XFAIL|FAILED|ERROR|SKIPPED)( +\[ *\d+%\])?$/;

  return (lines) =>
    lines.flatMap((line) => {
      const { mark = '', rest = '' } = (summary.exec(line) ?? verbose.exec(line))?.groups ?? {};
      const status = PYTEST[mark];
      if (!status) return [];

      const name = mark === 'PASSED' ? rest : (rest.split(' - ')[0] ?? '');
      return spell(name.trim().replace(/\s+/g, ' ')).map((each): Found => [each, status]);
    });
}

const firstWord = (name: string) => name.split(' ')[0] ?? '';
/** A parameter that is a path is known by its last part. */
const withShortPath = (name: string) =>
  name.replace(/^([^[]*)\[(.*)\].*/, (_all, test: string, parameter: string) => {
    const isPath = /^\/(?!\/)[^*]*$/.test(parameter);
    return `${test}[${isPath ? parameter.slice(parameter.lastIndexOf('/')) : parameter}]`;
  });
const withButtonNumbers = (name: string) =>
  name.replaceAll('MouseButton.LEFT', '1').replaceAll('MouseButton.RIGHT', '3');

/** A test of Django's whose result is printed elsewhere. The benchmark takes it as passed. */
const VERSION_TEST = '--version is equivalent to version';

/** A test is named by the text before " ... ", which may be its docstring. What it prints can push "ok" to a later line. */
function* django(lines: string[]): Iterable<Found> {
  const marks: Record<string, Status> = { ok: 'passed', OK: 'passed', FAIL: 'failed', ERROR: 'error' };
  let open: string | undefined;

  for (const line of lines.map((each) => each.trim())) {
    const [, name, mark = ''] = /^(.*) \.\.\. +(ok$|OK$|FAIL$|ERROR$|skipped)/.exec(line) ?? [];
    const [, verdict = '', short] = /^(FAIL|ERROR): +(\S+)/.exec(line) ?? [];

    if (name !== undefined) yield [name, marks[mark] ?? 'skipped'];
    else if (short !== undefined) yield [short, marks[verdict] ?? 'failed'];
    else if (line.startsWith('ok') && open !== undefined) yield [open, 'passed'];
    if (/ \.\.\.( |$)/.test(line)) open = name === undefined ? line.split(/ \.\.\.( |$)/)[0] : undefined;
    if (line.includes(VERSION_TEST)) yield [VERSION_TEST, 'passed'];
  }
}

const READERS = {
  pytest: pytest((name) => [firstWord(name)]),
  pytest_v2: pytest((name) => [name]),
  pytest_options: pytest((name) => [withShortPath(firstWord(name))]),
  matplotlib: pytest((name) => [firstWord(withButtonNumbers(name))]),
  /** For a row that does not say how its names were read. */
  any_pytest: pytest((name) => [firstWord(name), name]),
  django,
  sympy: byLine(/^(?<name>test_\S*)( .*)? (?<mark>ok|F|E)$/, { ok: 'passed', F: 'failed', E: 'error' }),
  gotest: byLine(/^--- (?<mark>\w+): (?<name>.+) \(.+\)$/, {
    PASS: 'passed',
    FAIL: 'failed',
    SKIP: 'skipped',
  }),
  cargo: byLine(/^test +(?<name>\S+) +\.\.\. +(?<mark>\w+)$/, { ok: 'passed', FAILED: 'failed' }),
  jest: byLine(/^(?<mark>\S) (?<name>.+?)( \(\d+ *m?s\))?$/, {
    '✓': 'passed',
    '✕': 'failed',
    '○': 'skipped',
  }),
  vitest: byLine(/^(?<mark>\S) (?<name>.+?)( (\d+ *m?s?|\[skipped\]))?$/, {
    '✓': 'passed',
    '×': 'failed',
    '↓': 'skipped',
  }),
  tap: byLine(/^(?<mark>ok|not ok) \d+ (?<name>.+)$/, { ok: 'passed', 'not ok': 'failed' }),
} satisfies Record<string, Reader>;

export type LogFormat = keyof typeof READERS;
export const logFormats = Object.keys(READERS) as [LogFormat, ...LogFormat[]];

/** The benchmark names some formats after the repositories that have them. */
const OF_REPOSITORIES: Partial<Record<LogFormat, string[]>> = {
  pytest: [
    'astroid',
    'flask',
    'marshmallow',
    'pvlib',
    'pvlib-python',
    'pyvista',
    'seaborn',
    'sqlfluff',
    'xarray',
  ],
  pytest_options: ['pydicom', 'pylint', 'requests'],
  pytest_v2: ['astropy', 'scikit', 'scikit-learn', 'sphinx'],
};

/** The format that a `log_parser`, or the name of one of the benchmark's repositories, stands for. */
export function formatNamed(parser: string): LogFormat | undefined {
  const name = parser.replace(/^parse_log_/, '');
  return logFormats.find((format) => format === name || OF_REPOSITORIES[format]?.includes(name));
}

/** The last result of each test. */
export function readLog(log: string, format: LogFormat): Statuses {
  return new Map(READERS[format](stripVTControlCharacters(log).split(/\r?\n/)));
}
