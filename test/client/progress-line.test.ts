import { expect, jest, test } from '@jest/globals';
import { ProgressLine } from '../../client/progress-line.js';
import type { Progress } from '../../lib/domain/matrix.js';

const planning: Progress = {
  run: 'first',
  status: 'planning',
  reason: null,
  pausedBy: null,
  planned: 0,
  done: 0,
  answered: 0,
  failed: 0,
  void: 0,
  running: 0,
  concurrency: 0,
  spentUsd: 0,
  capUsd: 0,
  secondsLeft: null,
};

test('the first line of progress has the real size and cap', () => {
  const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const line = new ProgressLine();

  line.show(planning);
  line.show({ ...planning, status: 'running', planned: 6, capUsd: 10 });
  const written = write.mock.calls.map(([text]) => text);
  write.mockRestore();

  expect(written).toEqual([expect.stringContaining('0/6 cells · $0.00 of $10.00')]);
});
