/** One measured result, with its samples and what it is held to. */
export interface Figure {
  name: string;
  samples: number[];
  unit: string;
  /** Left out for a figure that is only reported. */
  target?: { atMost: number } | { atLeast: number };
  /** The raw amounts behind a ratio. */
  detail?: string;
}

/** Unlike a library's, it gives NaN for no samples, which meets no target. */
export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

export async function secondsFor(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Takes `count` samples, one after another. */
export async function repeat<T>(count: number, sample: (index: number) => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  while (samples.length < count) samples.push(await sample(samples.length));
  return samples;
}

const rounded = (value: number) => String(Number(value.toPrecision(value < 1.1 && value > 0.99 ? 4 : 3)));

/** A figure that is measured once. */
export function single(name: string, value: number, unit: string, more: Partial<Figure> = {}): Figure {
  return { name, samples: [value], unit, ...more };
}

/** A figure for pairs of seconds, each of the work and of its baseline, measured in turns. */
export function ratioOf(
  name: string,
  pairs: (readonly [number, number])[],
  target?: Figure['target'],
): Figure {
  const seconds = (side: 0 | 1) => `${rounded(median(pairs.map((pair) => pair[side])))} s`;
  return {
    name,
    samples: pairs.map(([a, b]) => a / b),
    unit: '×',
    target,
    detail: `${seconds(0)} against ${seconds(1)}`,
  };
}

export function isMet({ samples, target }: Figure): boolean {
  if (!target) return true;
  return 'atMost' in target ? median(samples) <= target.atMost : median(samples) >= target.atLeast;
}

export const TABLE_HEAD = '| Work | Median | Range | Target | Met | Detail |\n|---|--:|--:|--:|---|---|';

export function tableRow(figure: Figure): string {
  const { name, samples, unit, target, detail = '' } = figure;
  const range =
    samples.length > 1
      ? `${rounded(Math.min(...samples))} to ${rounded(Math.max(...samples))}`
      : 'one sample';
  const measured = [name, rounded(median(samples)) + unit, range];
  if (!target) return `| ${[...measured, '', '', detail].join(' | ')} |`;

  const bound = 'atMost' in target ? `≤ ${target.atMost}` : `≥ ${target.atLeast}`;
  return `| ${[...measured, bound + unit, isMet(figure) ? 'yes' : 'no', detail].join(' | ')} |`;
}
