/** SWE-bench's rule for whether a log shows that a row is resolved. */
import type { SweKey } from './key.js';
import { readLog, type Status, type Statuses } from './logs.js';

export const START = '>>>>> Start Test Output';
export const END = '>>>>> End Test Output';
export const EXIT_CODE = '>>>>> Test Exit Code';

export type Ruling = { missed: string[] } | { invalid: string };

/** Some rows' names are cut off inside a `[`. Such a name stands for all that begin with it, if they agree. */
function statusOf(name: string, statuses: Statuses): Status | undefined {
  if (statuses.has(name) || name.split('[').length <= name.split(']').length) return statuses.get(name);

  const found = [...statuses].filter(([whole]) => whole.startsWith(name)).map(([, status]) => status);
  return new Set(found.map((status) => status === 'passed')).size === 1 ? found[0] : undefined;
}

export function rule(
  log: string,
  key: Pick<SweKey, 'format' | 'failToPass' | 'passToPass' | 'isFailOnly'>,
): Ruling {
  const { format, failToPass, passToPass, isFailOnly } = key;
  const between = log.includes(END) ? log.split(START)[1]?.split(END)[0] : undefined;
  if (between === undefined) return { invalid: 'the tests did not run to their end' };

  const inside = readLog(between, format);
  const statuses = inside.size > 0 ? inside : readLog(log, format);
  if (statuses.size === 0) return { invalid: 'no test was reported' };

  const exitCode = new RegExp(`^${EXIT_CODE}: (\\d+)`, 'm').exec(log.slice(log.lastIndexOf(END)))?.[1] ?? '0';
  const hasFailure = [...statuses.values()].some((status) => status === 'failed' || status === 'error');
  if (exitCode !== '0' && !hasFailure)
    return { invalid: `the tests exited with ${exitCode}, and reported no failure` };

  if (isFailOnly)
    return { missed: [...failToPass, ...passToPass].filter((name) => statuses.get(name) === 'failed') };

  const isAmong = (name: string, ...wanted: Status[]) =>
    wanted.some((status) => status === statusOf(name, statuses));
  return {
    missed: [
      ...failToPass.filter((name) => !isAmong(name, 'passed')),
      ...passToPass.filter((name) => !isAmong(name, 'passed', 'skipped')),
    ],
  };
}
