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

interface ReportedTest {
  name: string;
  hasPassed: boolean;
}

/** The names in a check's report, in order of name. */
export interface TestReport {
  passed: string[];
  /** Those that failed or were skipped. */
  unpassed: string[];
}

function testsInJest(text: string): ReportedTest[] {
  const tests = jestSchema
    .parse(JSON.parse(text.trimStart()))
    .testResults.flatMap((file) => file.assertionResults);
  return tests.map(({ fullName, status }) => ({ name: fullName, hasPassed: status === 'passed' }));
}

function testsBelow(element: XmlElement, suites: string[]): ReportedTest[] {
  const own = (element.testcase ?? []).map((test) => ({
    // Node gives every test the class "test".
    name: [...suites, test['@classname']?.replace(/^test$/, ''), test['@name']].filter(Boolean).join(' > '),
    hasPassed: !NOT_PASSED.some((tag) => Object.hasOwn(test, tag)),
  }));

  return [
    ...own,
    ...(element.testsuites ?? []).flatMap((all) => testsBelow(all, suites)),
    ...(element.testsuite ?? []).flatMap((suite) => testsBelow(suite, [...suites, suite['@name'] ?? ''])),
  ];
}

function testsInJunit(text: string, Parser: typeof XMLParser): ReportedTest[] {
  const parser = new Parser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    isArray: (name) => ['testsuites', 'testsuite', 'testcase'].includes(name),
  });
  return testsBelow(parser.parse(text) as XmlElement, []);
}

/** Reads JUnit XML or Jest's JSON. A report that cannot be read has no tests. */
export async function readTestReport(text: string): Promise<TestReport> {
  // The import is outside the `try`, because a parser that cannot be loaded is not a report without tests.
  const xml = await import('fast-xml-parser');

  try {
    const tests = text.trimStart().startsWith('{') ? testsInJest(text) : testsInJunit(text, xml.XMLParser);
    const named = (passed: boolean) =>
      tests
        .filter(({ hasPassed }) => hasPassed === passed)
        .map(({ name }) => name)
        .sort();
    return { passed: named(true), unpassed: named(false) };
  } catch {
    return { passed: [], unpassed: [] };
  }
}
