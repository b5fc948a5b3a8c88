import type { SpecFields } from '../../sources/tasks/spec.js';
import { withFiles } from '../../sources/tasks/test-files.js';

export type CheckFields = Pick<SpecFields, 'check' | 'check_report'>;

interface Runner {
  /** The tests that it can run. */
  files: RegExp;
  /** What the project's `test` script, with the scripts that it calls, must mention. */
  script?: RegExp;
  check: string;
  report?: string;
}

const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
const XML = 'assay-report.xml';
const JSON_REPORT = 'assay-report.json';
const NODE_REPORTERS = `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${XML}`;

/** The first that fits is used. Going through `npm test` keeps whatever build and flags the project needs. */
const RUNNERS: Runner[] = [
  {
    files: JAVASCRIPT,
    script: /\bvitest\b/,
    check: `npm test -- --reporter=default --reporter=junit --outputFile.junit=${XML} {files}`,
    report: XML,
  },
  {
    files: JAVASCRIPT,
    script: /\bjest\b/,
    check: `npm test -- --ci --json --outputFile=${JSON_REPORT} --runTestsByPath {files}`,
    report: JSON_REPORT,
  },
  {
    files: /\.[cm]?js$/,
    // A script that builds first is left to `npm test`.
    script: /^$|^(?!.*\b(build|tsc)\b).*\bnode\b[^&|]* --test\b/,
    check: `node --test ${NODE_REPORTERS} {files}`,
    report: XML,
  },
  { files: JAVASCRIPT, script: /./, check: 'npm test' },
  { files: /\.py$/, check: `python3 -m pytest --junitxml=${XML} {files}`, report: XML },
];

/** The `test` script followed by each script that it runs; empty when there is none. */
export function testScriptOf(scripts: Record<string, string>): string {
  const own = scripts.test ?? '';
  const called = [...own.matchAll(/\brun (?:-\S+ )*([\w:.-]+)/g)].map(([, name = '']) => scripts[name] ?? '');
  return [own, ...called].join(' && ');
}

/** How to run a commit's tests, or null when Assay does not know their runner. */
export function checkFor(tests: string[], testScript: string): CheckFields | null {
  for (const { files, script, check, report } of RUNNERS) {
    const own = tests.filter((path) => files.test(path));
    if (own.length > 0 && (script?.test(testScript) ?? true))
      return { check: withFiles(check, own), check_report: report };
  }
  return null;
}

/** From version 2, Yarn may keep no `node_modules`, and then only its own commands find the packages. */
export function throughYarn(fields: CheckFields): CheckFields {
  return {
    ...fields,
    check: fields.check?.replace(/^npm test( --)?/, 'yarn test').replace(/^node /, 'yarn node '),
  };
}
