import { describe, expect, test } from '@jest/globals';
import { madeUpRun, type MadeUpRun } from '../../../bench/made-up-run.js';
import { rowsUntilDecided } from '../../../bench/simulation.js';
import { compareRuns } from '../../../lib/results/analysis/compare-runs.js';
import { checkGatesCanTrip, trippedGates } from '../../../lib/results/analysis/gates.js';
import { describePower } from '../../../lib/results/analysis/power.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { renderJunit } from '../../../lib/results/report/junit.js';
import { renderMarkdown, renderText } from '../../../lib/results/report/text.js';

const usual = (item: number) => Number(item % 4 > 0);
const priced =
  (ratio: number, score = usual) =>
  (item: number) => ({ score: score(item), cost_usd: ratio * (0.1 + (item % 7) / 50) + (item % 3) / 1e4 });
const runOf = (items: number, changed: MadeUpRun['arms'][string], plan: MadeUpRun['plan'] = {}) =>
  madeUpRun({ items, arms: { old: priced(1), new: changed }, plan });
const decisionOf = (...args: Parameters<typeof runOf>) => buildReport(runOf(...args)).decisions[0];

describe('the advice', () => {
  test('adopts the same scores at 30% less cost, and says how much worse they may be', () => {
    const data = runOf(20, priced(0.7), { reps: 3 });
    const report = buildReport(data);
    const text = 'Adopt new: against old it is 30% cheaper, and at most 0.14 worse.';

    expect(report.decisions).toMatchObject([
      { a: 'new', b: 'old', advice: 'adopt', text, cost_ratio: expect.closeTo(0.7, 2) },
    ]);
    expect(report.decisions[0]?.max_loss).toBeCloseTo(1 - 0.05 ** (1 / 20), 3);
    expect([renderText(report), renderMarkdown(report)].map((shown) => shown.split('\n')[0]?.trim())).toEqual(
      [text, `**${text}**`],
    );
    expect(renderJunit(report, data)).toContain(`name="decision" value="${text}"`);
  });

  test.each([
    ['a higher score, though it is dearer', 40, priced(1.5, () => 1), 'adopt'],
    ['a lower score, though it is cheaper', 40, priced(0.5, (item) => item % 2), 'reject'],
    ['the same scores at twice the cost', 20, priced(2), 'reject'],
    ['the same scores and cost on many items', 100, priced(1), 'either'],
    ['the same scores and cost on few', 20, priced(1), 'undecided'],
    ['a saving on too few items to bound the loss', 8, priced(0.7), 'undecided'],
    ['a small saving that is not worth the possible loss', 20, priced(0.9), 'undecided'],
  ])('on %s', (_, items, changed, advice) => {
    expect(decisionOf(items, changed)?.advice).toBe(advice);
  });

  test('calls a saving slight, and not unclear, when it is shown but too small to count', () => {
    const saving = (item: number) => priced(item % 2 ? 0.905 : 1)(item);
    expect(decisionOf(60, saving)?.text).toContain('only slightly cheaper');
  });

  test('names a cell that was lost, in a command on one line', () => {
    const report = buildReport(
      runOf(
        40,
        priced(0.5, (item) => (item < 30 ? usual(item) : 0)),
      ),
    );
    const { example } = report.causes.find(({ kind }) => kind === 'lost') ?? {};
    expect(renderText(report, { width: 30 })).toContain(`\n  assay show ${report.run.id} ${example ?? ''}\n`);
  });

  test('weighs a behaviour, whichever way it goes', () => {
    const obeying = (holds: boolean) => (item: number) => ({
      ...priced(1)(item),
      behaviours: { tests: holds },
    });
    const plan = { behaviours: [{ id: 'tests', ran: 'make' }] };
    const reasons = [true, false].map(
      (holds) =>
        buildReport(madeUpRun({ items: 12, arms: { old: obeying(!holds), new: obeying(holds) }, plan }))
          .decisions[0]?.reason,
    );

    expect(reasons).toEqual([
      expect.stringMatching(/^Adopt new: .* better on tests/),
      expect.stringMatching(/^Reject new: .* worse on tests/),
    ]);
  });

  test('names items, dollars and a command that do decide', () => {
    const next = decisionOf(8, priced(0.7), {
      options: { set: 'core', arms: ['old', 'new'], limit: 8 },
    })?.to_decide;
    const items = next?.items ?? 0;

    expect(next?.command).toMatch(new RegExp(`assay run .*--arms old,new.* --limit ${items} --budget \\d+$`));
    expect(next?.usd).toBeCloseTo(items * 0.16 * 1.7, 0);
    expect(decisionOf(items, priced(0.7))?.advice).toBe('adopt');
  });

  test.each([
    ['running', /wait for the run to finish \(20 cells to go/],
    ['cancelled', /finish the run \(20 cells to go.*assay resume trial$/],
  ] as const)('on a %s run is to finish it, and not to add items', (status, expected) => {
    const data = runOf(30, priced(0.7));
    const report = buildReport({ ...data, rows: data.rows.slice(0, 40), state: { ...data.state, status } });

    expect(report.decisions).toMatchObject([{ advice: 'undecided', text: expect.stringMatching(expected) }]);
    expect(renderText(report)).not.toContain('would detect');
  });

  test('does not project the rest of a run from calls that broke', () => {
    const data = runOf(30, priced(0.7));
    const part = {
      ...data,
      rows: data.rows.slice(0, 40),
      state: { ...data.state, status: 'cancelled' as const },
    };
    const call = { call: 1000, at: '', cell: '', attempt: 1, purpose: 'agent', model: 'small' } as const;
    const spend = [...data.spend, { ...call, usage: null, costUsd: 500, estimated: true }];
    const [usual, broken] = [part, { ...part, spend }].map(
      (run) => buildReport(run).decisions[0]?.to_decide?.usd,
    );

    expect(usual).toBeGreaterThan(0);
    expect(broken).toBe(usual);
  });

  test('asks for no more items than equal scores need, and keeps a limit in its command', () => {
    const next = buildReport(runOf(20, priced(0.7)), { maxLoss: 0.05 }).decisions[0]?.to_decide;
    expect(next).toMatchObject({ items: 60, command: expect.stringContaining('--max-loss 0.05') });
  });

  test('on a run that has just begun is to wait', () => {
    const data = runOf(3, priced(1));
    expect(
      renderText(buildReport({ ...data, rows: [], state: { ...data.state, status: 'running' } })),
    ).toContain('To decide: wait for the run');
  });

  test('is given on two runs too', () => {
    const [before, after] = [1, 0.7].map((ratio) =>
      madeUpRun({ items: 20, arms: { only: priced(ratio) }, plan: { id: `at-${ratio}` } }),
    );
    expect(before && after && compareRuns(before, after, {}).decisions).toMatchObject([
      { a: 'at-0.7', advice: 'adopt' },
    ]);
  });
});

describe('limits', () => {
  const trips = (ratio: number, limits: object) =>
    trippedGates(buildReport(runOf(20, priced(ratio)), limits), limits);

  test('--max-loss trips unless so small a loss is shown, and the advice keeps to it', () => {
    expect(trips(0.7, { maxLoss: 0.15 })).toEqual([]);
    expect(trips(0.7, { maxLoss: 0.1 })).toEqual(['--max-loss 0.1: new may be up to 0.14 worse than old.']);
    expect(decisionOf(20, priced(0.7), { options: { maxLoss: 0.1 } })?.advice).toBe('undecided');
  });

  test('preflight says how many items --max-loss needs, and that many pass', () => {
    const [few, enough] = [28, 29].map((items) => runOf(items, priced(1), { options: { maxLoss: 0.1 } }));

    expect(few && describePower(few.plan)).toContain(
      'would trip --max-loss 0.1, which needs at least 29 items',
    );
    expect(enough && describePower(enough.plan)).not.toContain('--max-loss');
    expect(
      [few, enough].map((data) => data && trippedGates(buildReport(data), { maxLoss: 0.1 }).length),
    ).toEqual([1, 0]);
  });

  test('--max-cost-ratio trips only when a greater rise is shown', () => {
    expect(trips(1.15, { maxCostRatio: 1.2 })).toEqual([]);
    expect(trips(1.5, { maxCostRatio: 1.2 })).toEqual([
      expect.stringContaining('new costs 1.50× as much as old'),
    ]);
  });

  test('that could never trip, or make no sense, are refused', () => {
    expect(() => checkGatesCanTrip(runOf(5, priced(1)).plan, { maxCostRatio: 1.2 })).toThrow(
      'Use at least 6',
    );
    expect(() => checkGatesCanTrip(runOf(9, priced(1)).plan, { maxLoss: 5 })).toThrow('such as 0.05');
    expect(() =>
      checkGatesCanTrip(madeUpRun({ items: 9, arms: { a: usual } }).plan, { maxLoss: 0.1 }),
    ).toThrow('could never trip');
  });

  test.each([
    [{ maxLoss: 0.2 }, 0.7, []],
    [{ maxCostRatio: 1.2 }, 2, [expect.stringContaining('--max-cost-ratio')]],
  ])('%j stop a run early once settled, and its gate agrees', (options, ratio, tripped) => {
    const data = runOf(100, priced(ratio), { untilDecided: true, options });
    const rows = rowsUntilDecided(data);

    expect(rows.length).toBeLessThan(data.rows.length / 2);
    expect(
      trippedGates(buildReport({ ...data, rows, state: { ...data.state, status: 'complete' } }), options),
    ).toEqual(tripped);
  });
});

test('one item gets no interval of cost', () => {
  const report = buildReport(runOf(1, priced(0.7)));

  expect(report.comparisons.find(({ metric }) => metric === 'cost_usd')).toMatchObject({
    ci: null,
    ratio: { ci: null },
  });
  expect(report.groups[0]?.metrics.cost_usd?.ci).toBeNull();
});

test('pass@k is the chance that one of k attempts passes, and pass^k that all do', () => {
  const arms = { only: (item: number, rep: number) => Number(rep <= item) };
  const [group] = buildReport(madeUpRun({ items: 4, arms, plan: { reps: 3 } })).groups;

  expect(group?.pass_at_k).toEqual({ 1: expect.closeTo(0.5), 2: expect.closeTo((2 / 3 + 2) / 4), 3: 0.75 });
  expect(group?.pass_hat_k).toEqual({ 1: expect.closeTo(0.5), 2: expect.closeTo((1 / 3 + 1) / 4), 3: 0.25 });
});

test('with many arms, the first lines say what they are better than', () => {
  const arms = { grep: () => 0, bm25: () => 1, c: () => 0, d: () => 0, e: () => 0, f: () => 0 };
  const [advice, ...rest] = renderText(buildReport(madeUpRun({ items: 12, arms }))).split('\n');

  expect(advice).toBe('Advice: against grep, adopt bm25; undecided on c, d, e and f.');
  expect(rest.join()).toContain('bm25 is better than grep');
});
