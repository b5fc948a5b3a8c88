/** What runners print that write no report of their own. */
import type { ReportedTest } from './reported-test.js';

const TAP_POINT = /^(not )?ok \d+(?: - | )(.*)\n((?: .*\n)*)/gm;

export function testsInTap(text: string): ReportedTest[] {
  return [...`${text}\n`.matchAll(TAP_POINT)].map(([, not, title = '', detail = '']) => {
    const name = title.replace(/ # (SKIP|TODO)\b.*/i, '');
    if (name !== title) return { name, status: 'skipped' };

    const message = detail.replace(/^ +(---|\.\.\.)\n/gm, '').replace(/^ +at:[^]*/m, '');
    return not ? { name, status: 'failed', message, detail } : { name, status: 'passed' };
  });
}

const CARGO_TARGET = /^ +(?:Running (?:unittests )?(\S+)|Doc-tests .*).*$/m;
const CARGO_RESULTS: Record<string, ReportedTest['status']> = { ok: 'passed', FAILED: 'failed' };

/** A test is named by its target's file too, since each target has names of its own. */
export function testsInCargo(text: string): ReportedTest[] {
  const targets = text.split(new RegExp(`(?=${CARGO_TARGET.source.replace('(\\S+)', '\\S+')})`, 'm'));

  return targets.flatMap((section) => {
    const target = CARGO_TARGET.exec(section)?.[1] ?? 'doc';
    const failures = section.matchAll(/^---- (.+) stdout ----\n([^]*?)(?=^---- |^failures:$)/gm);
    const details = new Map([...failures].map(([, name, detail]) => [name, detail]));

    return [...section.matchAll(/^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)/gm)].map(
      ([, name, result = '']) => ({
        name: `${target} > ${name ?? ''}`,
        status: CARGO_RESULTS[result] ?? 'skipped',
        message: details.get(name)?.replace(/^(thread .* panicked at .*|note: run with .*)\n/gm, ''),
        detail: details.get(name),
      }),
    );
  });
}

const UNITTEST_START = /^(\w+) \(([\w.]+)\)/;

/** Before Python 3.11 the brackets hold only the class. */
function unittestName(line: string): string {
  const [, method = '', place = ''] = UNITTEST_START.exec(line) ?? [];
  return place.endsWith(`.${method}`) ? place : `${place}.${method}`;
}

/** The output of `python -m unittest --verbose --buffer`. */
export function testsInUnittest(text: string): ReportedTest[] {
  const [progress = '', ...blocks] = text.replace(/\n-{70}\nRan \d+ tests?[^]*/, '').split(/^={70}\n/m);
  const failures = new Map(
    blocks.toReversed().map((block) => [unittestName(block.replace(/^[A-Z ]+: /, '')), block]),
  );

  return progress
    .split(/^(?=\w+ \([\w.]+\))/m)
    .filter((entry) => UNITTEST_START.test(entry))
    .map((entry) => {
      const name = unittestName(entry);
      const detail = failures.get(name);
      if (detail === undefined) return { name, status: /\bok$/m.test(entry) ? 'passed' : 'skipped' };
      return { name, status: 'failed', detail, message: detail.replace(/^[^]*\n {2}File .*\n( .*\n)*/, '') };
    });
}
