import { execFileSync } from 'node:child_process';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { median } from 'simple-statistics';
import { packagePath } from '../lib/base/package-paths.js';
import { launchChromium } from '../test/support/chromium.js';
import { madeUpRun, storeRun, uniform } from './made-up-run.js';

const ARMS = ['grep', 'bm25', 'hybrid', 'routed', 'bare'];
const REPS = 2;
const CLASSES = 5;
const SAMPLES = 3;

export interface ReportTimes {
  cells: number;
  /** `assay report --format html`, from the start of the process to the written file. The target is 5 s. */
  buildSeconds: number;
  /** From navigation until the first item's answers are on show. The target is 2 s. */
  openSeconds: number;
  megabytes: number;
}

async function storeLargeRun(repo: string, cells: number): Promise<void> {
  const random = uniform(1);
  const answer = (strength: number) => () => ({
    score: Math.round(4 * Math.min(1, random() + strength)) / 4,
    answer: 'The option is parsed in lib/command.js. '.repeat(12),
    token_source: 'gateway' as const,
    total_tokens: Math.round(20_000 + 60_000 * random()),
    content_tokens: Math.round(9000 * random()),
    cost_usd: 0.02 + 0.1 * random(),
    wall_s: 5 + 20 * random(),
    num_turns: Math.ceil(6 * random()),
  });
  const data = madeUpRun({
    items: cells / ARMS.length / REPS,
    arms: Object.fromEntries(ARMS.map((arm, index) => [arm, answer(index / 50)])),
    plan: { reps: REPS },
    item: (index) => ({ cls: `class-${index % CLASSES}` }),
  });

  const step = {
    type: 'tool',
    tool: 'Read',
    input: { file_path: 'a.js' },
    output: 'let a = 1;\n'.repeat(200),
    status: 'ok',
  } as const;
  await storeRun(join(repo, '.assay'), data, () => ({ transcript: [step, step, step, step] }));
}

async function medianSeconds(work: () => unknown): Promise<number> {
  const seconds: number[] = [];

  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = performance.now();
    await work();
    seconds.push((performance.now() - start) / 1000);
  }
  return median(seconds);
}

async function secondsToOpen(file: string): Promise<number> {
  const browser = await launchChromium();

  try {
    const page = await browser.newPage();
    return await medianSeconds(async () => {
      await page.goto(pathToFileURL(file).href);
      await page.locator('.opener').first().click();
      await page.locator('dialog article').first().waitFor();
    });
  } finally {
    await browser.close();
  }
}

/** Builds and opens the HTML report of a large stored run, with a transcript for each cell. */
export async function measureReport(cells = 10_000): Promise<ReportTimes> {
  const repo = await mkdtemp(join(tmpdir(), 'assay-bench-'));
  const file = join(repo, 'report.html');
  const command = [packagePath('dist', 'client', 'main.js'), '--repo', repo, 'report', '--out', file];

  try {
    await storeLargeRun(repo, cells);
    const buildSeconds = await medianSeconds(() =>
      execFileSync(process.execPath, command, { stdio: 'pipe' }),
    );
    return {
      cells,
      buildSeconds,
      openSeconds: await secondsToOpen(file),
      megabytes: (await stat(file)).size / 1e6,
    };
  } finally {
    await rm(repo, { recursive: true, force: true });
  }
}
