/** Reports in JUnit XML, and in the JSON of Jest and of `go test`. */
import type { XMLParser } from 'fast-xml-parser';
import * as z from 'zod';
import { objectOf, parseJson, textOf } from '../../../../base/json.js';
import type { ReportedTest } from './reported-test.js';

const STACK = /\n\s+at [^]*/;
/** What runners call the suite of all tests. */
const WHOLE_SUITE = ['pytest', 'Mocha Tests'];

/** The part of Jest's `--json` output that matters. Jest writes no JUnit without a plug-in. */
const jestSchema = z.object({
  testResults: z.array(
    z.object({
      assertionResults: z.array(
        z.object({
          fullName: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).catch([]),
        }),
      ),
    }),
  ),
});

export function testsInJest(text: string): ReportedTest[] {
  const tests = jestSchema.parse(JSON.parse(text)).testResults.flatMap((file) => file.assertionResults);

  return tests.map(({ fullName: name, status, failureMessages: [detail] }) => ({
    name,
    status: status === 'passed' || status === 'failed' ? status : 'skipped',
    message: detail?.replace(STACK, ''),
    detail,
  }));
}

interface XmlElement {
  '@name'?: string;
  '@classname'?: string;
  testsuites?: XmlElement[];
  testsuite?: XmlElement[];
  testcase?: XmlElement[];
  failure?: unknown;
  error?: unknown;
  skipped?: unknown;
}

function outcomeOf({ failure, error, skipped }: XmlElement): Omit<ReportedTest, 'name'> {
  const [fault] = [failure ?? error].flat();
  if (fault === undefined) return { status: skipped === undefined ? 'passed' : 'skipped' };

  const { '@message': message, '#text': body = fault } = objectOf(fault);
  const detail = textOf(body) || textOf(message);
  return { status: 'failed', message: (textOf(message) || detail).replace(STACK, ''), detail };
}

function testsBelow(element: XmlElement, suites: string[], isShort: boolean): ReportedTest[] {
  const own = (element.testcase ?? []).map((test) => {
    // Node gives every test the class "test".
    const group = test['@classname']?.replace(/^test$/, '');
    const outer = suites.filter((suite) => !isShort || (suite !== group && !WHOLE_SUITE.includes(suite)));
    return { name: [...outer, group, test['@name']].filter(Boolean).join(' > '), ...outcomeOf(test) };
  });

  return [
    ...own,
    ...(element.testsuites ?? []).flatMap((all) => testsBelow(all, suites, isShort)),
    ...(element.testsuite ?? []).flatMap((suite) =>
      testsBelow(suite, [...suites, suite['@name'] ?? ''], isShort),
    ),
  ];
}

/** Several files may follow one another. A short name leaves out the suites that say nothing. */
export function testsInJunit(text: string, Parser: typeof XMLParser, isShort: boolean): ReportedTest[] {
  const parser = new Parser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- No other option reads `&#x22;` without a decoder of one's own.
    htmlEntities: isShort,
    isArray: (name) => ['testsuites', 'testsuite', 'testcase'].includes(name),
  });
  return testsBelow(parser.parse(text) as XmlElement, [], isShort);
}

const GO_ACTIONS: Record<string, ReportedTest['status']> = {
  pass: 'passed',
  fail: 'failed',
  skip: 'skipped',
};

/** A package that does not compile is one failed test. */
export function testsInGoEvents(text: string): ReportedTest[] {
  const printed = new Map<string, string>();
  const tests: ReportedTest[] = [];

  for (const event of text.split('\n').map((line) => objectOf(parseJson(line)))) {
    const action = textOf(event.Action);
    const name = textOf(action.startsWith('build-') ? event.ImportPath : event.Test);
    const key = `${textOf(event.Package)} ${name}`;
    const status = GO_ACTIONS[action.replace('build-', '')];

    if (!/^\s*(===|---) /.test(textOf(event.Output)))
      printed.set(key, (printed.get(key) ?? '') + textOf(event.Output));
    if (!name || !status) continue;

    const detail = status === 'failed' ? printed.get(key) : undefined;
    tests.push({
      name,
      status,
      seconds: Number(event.Elapsed),
      detail,
      message: detail?.replace(/\n+goroutine [^]*/, ''),
    });
  }
  return tests;
}
