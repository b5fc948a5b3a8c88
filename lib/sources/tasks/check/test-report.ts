import type { XMLParser } from 'fast-xml-parser';
import * as z from 'zod';

/** The part of Jest's `--json` output that matters. Jest writes no JUnit without a plug-in. */
const jestSchema = z.object({
  testResults: z.array(
    z.object({ assertionResults: z.array(z.object({ fullName: z.string(), status: z.string() })) }),
  ),
});

interface XmlElement {
  '@name'?: string;
  '@classname'?: string;
  testsuites?: XmlElement[];
  testsuite?: XmlElement[];
  testcase?: XmlElement[];
}

const NOT_PASSED = ['failure', 'error', 'skipped'];

function passedInJest(text: string): string[] {
  const tests = jestSchema
    .parse(JSON.parse(text.trimStart()))
    .testResults.flatMap((file) => file.assertionResults);
  return tests.filter(({ status }) => status === 'passed').map(({ fullName }) => fullName);
}

function passedBelow(element: XmlElement, suites: string[]): string[] {
  const passed = (element.testcase ?? []).filter(
    (test) => !NOT_PASSED.some((tag) => Object.hasOwn(test, tag)),
  );
  // Node gives every test the class "test".
  const names = passed.map((test) => [...suites, test['@classname']?.replace(/^test$/, ''), test['@name']]);

  return [
    ...names.map((parts) => parts.filter(Boolean).join(' > ')),
    ...(element.testsuites ?? []).flatMap((all) => passedBelow(all, suites)),
    ...(element.testsuite ?? []).flatMap((suite) => passedBelow(suite, [...suites, suite['@name'] ?? ''])),
  ];
}

function passedInJunit(text: string, Parser: typeof XMLParser): string[] {
  const parser = new Parser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    isArray: (name) => ['testsuites', 'testsuite', 'testcase'].includes(name),
  });
  return passedBelow(parser.parse(text) as XmlElement, []);
}

/** The names of the tests that passed, in order of name. A report that cannot be read has none. */
export async function passedTests(report: string): Promise<string[]> {
  // The import is outside the `try`, because a parser that cannot be loaded is not a report without tests.
  const xml = await import('fast-xml-parser');

  try {
    return (
      report.trimStart().startsWith('{') ? passedInJest(report) : passedInJunit(report, xml.XMLParser)
    ).sort();
  } catch {
    return [];
  }
}

/** The expected tests that did not pass. A name that is expected several times must pass as many times. */
export function missingTests(expected: readonly string[], passed: readonly string[]): string[] {
  const unclaimed = new Map<string, number>();
  for (const name of passed) unclaimed.set(name, (unclaimed.get(name) ?? 0) + 1);

  return expected.filter((name) => {
    const count = unclaimed.get(name) ?? 0;
    unclaimed.set(name, count - 1);
    return count <= 0;
  });
}
