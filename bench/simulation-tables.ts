/** Prints the tables of docs/statistics.md: those that are named, or all. */
import { suggest } from '../lib/base/input-error.js';
import { simulateAdvice, type Change } from './simulate-advice.js';
import { simulateCosts, SPREADS } from './simulate-costs.js';
import { LOPSIDED, SETS, simulateBehaviourGate, simulateFixed, simulateUntilDecided } from './simulation.js';

const SIZES = [5, 10, 20, 50, 100];
const FIXED_TRIALS = 4000;
const SEQUENTIAL_TRIALS = 400;
const ADVICE_TRIALS = { fixed: 1000, early: 200 };
const PASS_RATES: [number, number][] = [
  [0.5, 0.5],
  [0.65, 0.35],
  [0.8, 0.2],
  [0.6, 0.5],
];

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const printRow = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);

function printHeader(...titles: string[]): void {
  console.log();
  printRow(...titles);
  printRow(...titles.map((_, column) => (column === 0 ? '---' : '--:')));
}

function printScores(): void {
  printHeader(
    'Scores',
    'Items',
    'False verdicts',
    'Difference covered',
    'Mean covered',
    'Found',
    'Equivalent',
  );
  for (const [name, { usual, other }] of Object.entries(SETS)) {
    for (const items of SIZES) {
      const same = simulateFixed([usual, usual], items, FIXED_TRIALS);
      const apart = simulateFixed([other, usual], items, FIXED_TRIALS);
      const least = (figure: keyof typeof same) => Math.min(same[figure], apart[figure]);
      const shares = [
        same.different,
        least('differenceCovered'),
        least('meanCovered'),
        apart.different,
        same.equivalent,
      ];
      printRow(name, items, ...shares.map(percent));
    }
  }

  printHeader('Items, lopsided scores', 'False verdicts', 'Difference covered');
  for (const items of SIZES) {
    const { different, differenceCovered } = simulateFixed(LOPSIDED, items, FIXED_TRIALS);
    printRow(items, percent(different), percent(differenceCovered));
  }
}

function printStopping(): void {
  printHeader('Pass rates', 'Cells run', 'Better or worse', 'Difference covered');
  for (const rates of PASS_RATES) {
    const { spent, different, covered } = simulateUntilDecided(rates, SEQUENTIAL_TRIALS);
    printRow(
      rates.map((rate) => `${Math.round(100 * rate)}%`).join(' and '),
      ...[spent, different, covered].map(percent),
    );
  }
}

function printBehaviours(): void {
  printHeader('Items, with ten behaviours', 'Gate tripped');
  for (const items of [12, 50, 100]) printRow(items, percent(simulateBehaviourGate(items, 10, 1000)));
}

function printCosts(): void {
  printHeader(
    'Costs',
    'Items',
    'Ratio covered',
    'Width',
    'Difference covered',
    'Width',
    'Mean covered',
    'Width',
  );
  for (const [name, spread] of Object.entries(SPREADS)) {
    for (const items of [6, ...SIZES.slice(1)]) {
      const figures = Object.values(simulateCosts(spread, items, FIXED_TRIALS));
      printRow(
        name,
        items,
        ...figures.flatMap(({ covered, width }) => [percent(covered), `${width.toFixed(2)}×`]),
      );
    }
  }
}

function printAdvice(): void {
  const changes: Change[] = [
    ...[6, 20, 50, 100].flatMap((items) => [0, 0.1, 0.26].map((loss) => ({ items, loss }))),
    { items: 50, loss: 0.21, stopsAt: 0.2 },
    { items: 100, loss: 0.11, stopsAt: 0.1 },
    { items: 100, loss: 0, stopsAt: 0.2 },
  ];

  printHeader(
    'Items',
    'True loss',
    'Stops early at',
    'Adopted',
    'Adopted, and worse than stated',
    'Cells run',
  );
  for (const change of changes) {
    const { items, loss, stopsAt } = change;
    const { adopted, wronglyAdopted, spent } = simulateAdvice(
      change,
      ADVICE_TRIALS[stopsAt ? 'early' : 'fixed'],
    );
    printRow(
      items,
      loss.toFixed(2),
      stopsAt?.toFixed(2) ?? '',
      ...[adopted, wronglyAdopted, spent].map(percent),
    );
  }
}

const TABLES = {
  scores: printScores,
  behaviours: printBehaviours,
  costs: printCosts,
  advice: printAdvice,
  stopping: printStopping,
};
const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(TABLES, name));
if (unknown !== undefined)
  throw new Error(`Unknown table "${unknown}". ${suggest(unknown, Object.keys(TABLES), 'tables')}`);

for (const [name, print] of Object.entries(TABLES)) if (named.length === 0 || named.includes(name)) print();
