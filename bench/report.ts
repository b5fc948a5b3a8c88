import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../lib/base/package-paths.js';
import { launchChromium } from '../test/support/chromium.js';
import { median, repeat, secondsFor, single, type Figure } from './figure.js';
import { storeLargeRun } from './large-run.js';

const CELLS = 10_000;
const SAMPLES = 3;

async function medianSeconds(work: () => unknown): Promise<number> {
  return median(await repeat(SAMPLES, () => secondsFor(work)));
}

/** From navigation until the first item's answers are on show. */
async function secondsToOpen(file: string): Promise<number> {
  const browser = await launchChromium();

  try {
    const page = await browser.newPage();
    return await medianSeconds(async () => {
      await page.goto(pathToFileURL(file).href);
      await page.getByRole('link', { name: /^Items/ }).click();
      await page.locator('.listing a').first().click();
      await page.locator('article').first().waitFor();
    });
  } finally {
    await browser.close();
  }
}

/** Builds and opens the HTML report of a large stored run, with a transcript for each cell. */
export async function measureReport(): Promise<Figure[]> {
  const repo = await mkdtemp(join(tmpdir(), 'assay-bench-'));
  const file = join(repo, 'report.html');
  const command = [packagePath('dist', 'client', 'main.js'), '--repo', repo, 'report', '--out', file];

  try {
    await storeLargeRun(repo, CELLS);
    const buildSeconds = await medianSeconds(() =>
      execFileSync(process.execPath, command, { stdio: 'pipe' }),
    );
    return [
      single('Building the HTML report of 10,000 cells', buildSeconds, ' s', { target: { atMost: 5 } }),
      single('Opening it in Chromium', await secondsToOpen(file), ' s', { target: { atMost: 2 } }),
    ];
  } finally {
    await rm(repo, { recursive: true, force: true });
  }
}
