import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { buildReport } from '../../lib/results/analysis/report.js';
import { renderCharts } from '../../lib/results/report/charts/charts.js';
import { reportPath, writeReport } from '../../lib/results/report/write.js';
import { launchChromium } from '../support/chromium.js';
import { sampleRun, UNRULY } from '../support/sample-run.js';
import { atEnd } from '../support/scratch.js';

const { run, data } = await sampleRun();
await writeReport(run, data);
const address = pathToFileURL(reportPath(run)).href;
const browser = await launchChromium();
atEnd(() => browser.close());

async function open(options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ offline: true, ...options });
  const troubles: string[] = [];
  page.on('pageerror', ({ message }) => troubles.push(message));
  page.on('console', (message) => troubles.push(message.text()));
  page.on('request', (request) => request.url() === address || troubles.push(request.url()));

  await page.goto(address);
  return { page, troubles };
}

const focusedText = (page: Page) => page.locator(':focus').innerText();
const background = (page: Page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

test('opens offline on the verdict and four charts, and asks for nothing else', async () => {
  const { page, troubles } = await open();

  expect(await page.locator('h1').innerText()).toContain('index is better than grep');
  expect(await page.getByRole('img').count()).toBe(4);
  expect(troubles).toEqual([]);
});

test('the verdict and tables need no script', async () => {
  const { page } = await open({ javaScriptEnabled: false });
  expect(await page.getByRole('group', { name: 'Differences in score' }).innerText()).toContain('better');
});

test('an answer full of markup stays text', async () => {
  const { page, troubles } = await open();
  await page.getByRole('button', { name: 'Q0', exact: true }).click();

  expect(await page.locator('dialog article pre').first().innerText()).toContain(UNRULY.slice(0, -6));
  expect(await page.locator('img').count()).toBe(0);
  expect(troubles).toEqual([]);
});

test("a keyboard reaches a task's patch and check, moves between items, and comes back", async () => {
  const { page } = await open();
  await page.getByLabel('Only where groups differ').focus();
  for (const key of ['Tab', 'ArrowDown', 'Enter']) await page.keyboard.press(key);

  expect(await page.locator('dialog .added').first().innerText()).toContain('+return a + b;');
  await page.getByText('Check output').press('Enter');
  expect(await page.getByText('3 passing').isVisible()).toBe(true);

  await page.keyboard.press('ArrowRight');
  expect(await page.locator('dialog h2').innerText()).toContain('Q2');
  await page.keyboard.press('Escape');
  await page.locator('dialog').waitFor({ state: 'detached' });
  expect(await focusedText(page)).toBe('Q2');
});

test('the grid shows a page at a time, and filters every item', async () => {
  const { page } = await open();
  const rows = page.locator('table.grid tbody tr');
  expect(await rows.count()).toBe(50);

  await page.getByRole('button', { name: 'Show more' }).click();
  expect([await rows.count(), await focusedText(page)]).toEqual([60, 'Q50']);

  await page.getByLabel('Only where groups differ').check();
  expect(await rows.count()).toBe(30);
  await page.getByLabel('Find an item').fill('question 58');
  expect(await rows.count()).toBe(1);
});

test('follows the system into the dark, and a button brings the light back', async () => {
  const [light, dark] = [await open({ colorScheme: 'light' }), await open({ colorScheme: 'dark' })];
  expect(await background(dark.page)).not.toBe(await background(light.page));

  await dark.page.getByRole('button', { name: 'Light theme' }).click();
  expect(await background(dark.page)).toBe(await background(light.page));
});

test('nothing spills sideways on a phone', async () => {
  const { page } = await open({ viewport: { width: 360, height: 740 } });
  const spill = (selector: string) =>
    page.locator(selector).evaluate((box) => box.scrollWidth - box.clientWidth);
  expect(await spill('html')).toBe(0);

  await page.getByRole('button', { name: 'Q0', exact: true }).click();
  expect(await spill('.answers')).toBe(0);
});

test('each chart is a well-formed image on its own', async () => {
  const page = await browser.newPage();

  for (const svg of renderCharts(buildReport(data)).values()) {
    await page.goto(`data:image/svg+xml,${encodeURIComponent(svg)}`);
    expect(
      await page.evaluate(() => [document.documentElement.tagName, document.querySelector('parsererror')]),
    ).toEqual(['svg', null]);
  }
});
