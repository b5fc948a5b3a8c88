import { expect, it } from '@jest/globals';
import { launchChromium } from '../support/chromium.js';
import { until } from '../support/cli.js';
import { widgetOf } from '../support/samples.js';
import { atEnd } from '../support/scratch.js';
import { RIGHT, ScriptedRun } from '../support/scripted-run.js';

it('finds a failed cell in the Temporal UI by its search attributes, shows its cause, and resets it', async () => {
  const run = await ScriptedRun.create(3);
  run.use((request) => (widgetOf(request) === 2 ? { ...RIGHT, text: ' ' } : RIGHT));
  const { stderr } = await run.cli.ok(...run.args('seen'));
  const link = /Temporal UI: (\S+)/.exec(stderr)?.[1] ?? '';

  const browser = await launchChromium();
  atEnd(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1500, height: 1000 } });
  page.setDefaultTimeout(120_000);
  await page.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );

  await page.goto(link);
  await page
    .getByRole('tab', { name: 'User Metadata' })
    .or(page.getByRole('link', { name: 'User Metadata' }))
    .first()
    .click();
  await page
    .locator('iframe')
    .last()
    .contentFrame()
    .getByText('3/3 cells · 1 failed · $0.0060 of $100.00')
    .waitFor();

  const query = encodeURIComponent('AssayRun="seen" AND AssayOutcome="no_result"');
  await page.goto(`${link.replace(/\/seen$/, '')}?query=${query}`);
  const cells = page.getByRole('link', { name: /^seen\/Q/ });
  await cells.first().waitFor();
  expect(await cells.allInnerTexts()).toEqual([expect.stringContaining('seen/Q2~grep~caller~scripted~1')]);

  await cells.click();
  await page
    .getByText(/no_result: /)
    .first()
    .waitFor();

  run.use(() => RIGHT);
  await page.getByRole('button', { name: 'Reset', exact: true }).first().click();
  const dialog = page.getByRole('dialog').filter({ hasText: 'Reset Workflow' });
  await dialog.locator('button', { has: page.locator('#reset-event-id') }).click();
  await dialog.getByRole('option').first().click();
  await dialog.getByTestId('confirm-modal-button').click();

  await until(() => run.outcomes('seen').Q2 === 'ok');
  expect(run.asked).toEqual([2]);
});
