import { stripVTControlCharacters } from 'node:util';
import type { XMLParser } from 'fast-xml-parser';
import { testsInCargo, testsInTap, testsInUnittest } from './reports/printed.js';
import type { ReportedTest } from './reports/reported-test.js';
import { testsInGoEvents, testsInJest, testsInJunit } from './reports/structured.js';

/** The names in a check's report, in order of name. */
export interface TestReport {
  passed: string[];
  /** Those that failed or were skipped. */
  unpassed: string[];
}

function testsIn(text: string, Parser: typeof XMLParser, hasShortNames: boolean): ReportedTest[] {
  if (text.startsWith('<')) return testsInJunit(text, Parser, hasShortNames);
  if (/^\{"(Time|ImportPath|Action)":/m.test(text)) return testsInGoEvents(text);
  if (text.startsWith('{')) return testsInJest(text);

  const printed = stripVTControlCharacters(text);
  if (/^TAP version/m.test(printed)) return testsInTap(printed);
  if (/^Ran \d+ tests? in /m.test(printed)) return testsInUnittest(printed);
  return /^running \d+ tests?$/m.test(printed)
    ? testsInCargo(printed)
    : testsInJunit(text, Parser, hasShortNames);
}

/** Reads a report of any known format. One that cannot be read has no tests. */
export async function readTests(text: string, hasShortNames = false): Promise<ReportedTest[]> {
  // The import is outside the `try`, because a parser that cannot be loaded is not a report without tests.
  const xml = await import('fast-xml-parser');

  try {
    return testsIn(text.replace(/^\s+(?=[<{])/, ''), xml.XMLParser, hasShortNames);
  } catch {
    return [];
  }
}

export function reportOf(tests: ReportedTest[]): TestReport {
  const named = (passed: boolean) =>
    tests
      .filter(({ status }) => (status === 'passed') === passed)
      .map(({ name }) => name)
      .sort();
  return { passed: named(true), unpassed: named(false) };
}
