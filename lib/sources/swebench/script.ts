/** The script that adds a row's tests and runs them. */
import { uniq } from 'es-toolkit';
import { captured } from '../../base/lists.js';
import { asArguments } from '../tasks/test-files.js';
import { TESTS_FILE } from './key.js';
import { formatNamed, type LogFormat } from './logs.js';
import type { SweRow } from './rows.js';
import { END, EXIT_CODE, START } from './rule.js';

const CONDA = '/opt/miniconda3';
/** Where the benchmark's images have their Python. */
export const PYTHON_OF_IMAGES = `${CONDA}/envs/testbed/bin`;

/** The paths that a patch from elsewhere names, before and after. */
export function pathsIn(patch: string): string[] {
  return uniq(
    captured(
      patch,
      /^(?:--- "?a\/|\+\+\+ "?b\/|rename (?:from|to) "?|Binary files .* and b\/)(.+?)"?(?:\t.*| differ)?\r?$/gm,
    ),
  );
}

/** A row's own parser, or else that of its repository or of its tests' language. Undefined for one that is not known. */
export function formatOf({
  log_parser: own,
  install_config: recipe,
  repo,
  test_patch: tests,
}: SweRow): LogFormat | undefined {
  const named = own ?? recipe?.log_parser;
  if (named !== undefined) return formatNamed(named);

  const has = (ending: string) => pathsIn(tests).some((path) => path.endsWith(ending));
  if (has('_test.go')) return 'gotest';
  if (has('.rs') && !has('.py')) return 'cargo';
  const isPython =
    has('.py') || !/\.[cm]?[jt]sx?$|\.(java|rb|php|c|cc|cpp)$/m.test(pathsIn(tests).join('\n'));
  return isPython ? (formatNamed(repo.split('/')[1] ?? '') ?? 'any_pytest') : undefined;
}

/** The command that the row gives for its tests: what its script has between the markers, or else its `test_cmd`. */
function givenCommand({ eval_script: script = '', install_config: recipe }: SweRow): string | undefined {
  const lines = script.split('\n');
  const start = lines.findIndex((line) => line.includes(START));
  const end = lines.findIndex((line) => line.includes(END));

  const marked = start === -1 ? '' : lines.slice(start + 1, end).join('\n');
  if (marked !== '') return marked.replaceAll('/testbed', '"$WORKSPACE"');
  return [recipe?.test_cmd ?? []].flat().join('; ') || undefined;
}

/** A row's own command for Python needs the benchmark's image, so this one names only the runner. */
function commandOf(row: SweRow, format: LogFormat): string | undefined {
  const changed = pathsIn(row.test_patch);
  const python = changed.filter((path) => path.endsWith('.py'));
  const words = (list: string[]) => asArguments(uniq(list));

  if (format === 'django') {
    const modules = python.map((path) => path.replace(/^tests\/|\.py$/g, '').replaceAll('/', '.'));
    return `PYTHONPATH="$PWD" python3 tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1 ${words(modules)}`;
  }
  if (format === 'sympy') return `python3 bin/test -C --verbose ${words(python)}`;
  if (/pytest|matplotlib/.test(format)) {
    const listed = captured([...row.FAIL_TO_PASS, ...row.PASS_TO_PASS].join('\n'), /^([^\s:]+\.py)::/gm);
    return `python3 -m pytest -rA -p no:cacheprovider ${words(listed.length > 0 ? listed : python)}`;
  }

  const packages = changed
    .filter((path) => path.endsWith('_test.go'))
    .map((path) => `./${path.replace(/[^/]*$/, '')}`);
  const usual: Partial<Record<LogFormat, string>> = {
    gotest: `go test -v ${words(packages)}`,
    cargo: 'cargo test --no-fail-fast',
  };
  return givenCommand(row) ?? usual[format];
}

/** The benchmark's scripts end by putting the tests back, so their own status is not the tests'. */
function withExitCode(script: string): string {
  const ending = new RegExp(`^.*${END}.*$`, 'm');
  return script.replace(ending, (line) => `ASSAY_STATUS=$?\n${line}\necho "${EXIT_CODE}: $ASSAY_STATUS"`);
}

/** The row's own script in its own image, and otherwise one of Assay's. Undefined when its command is not known. */
export function scriptOf(row: SweRow, format: LogFormat, isInImage: boolean): string | undefined {
  if (isInImage && row.eval_script) {
    // The benchmark's markers are seen only in a trace.
    return withExitCode(`set -uxo pipefail\n${row.eval_script}`);
  }

  const command = commandOf(row, format);
  const lines = [
    'WORKSPACE=$PWD',
    `[ ! -f ${CONDA}/bin/activate ] || . ${CONDA}/bin/activate testbed`,
    row.test_patch.trim() && `git apply --whitespace=nowarn "$(dirname "$0")/${TESTS_FILE}" || exit`,
    `echo '${START}'`,
    command,
    `echo '${END}'`,
  ];
  return command && withExitCode(`${lines.join('\n')}\n`);
}
