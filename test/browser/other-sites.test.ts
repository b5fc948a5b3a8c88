import { beforeAll, expect, it } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { launchChromium } from '../support/chromium.js';
import type { Cli } from '../support/cli.js';
import { startHttpServer } from '../support/http-server.js';
import { testProject } from '../support/project.js';
import { sampleFiles } from '../support/samples.js';
import { atEnd } from '../support/scratch.js';

const WORKFLOWS = '/api/v1/namespaces/default/workflows';

let cli: Cli;
let ui: string;
let browser: Browser;

beforeAll(async () => {
  cli = testProject(sampleFiles(1, {}));
  await cli.ok(
    'temporal',
    'workflow',
    'start',
    '--task-queue',
    'none',
    '--type',
    'any',
    '--workflow-id',
    'mine',
  );
  ui = cli.service().ui ?? '';
  browser = await launchChromium(['--host-resolver-rules=MAP site.test 127.0.0.1']);
  atEnd(() => browser.close());
});

/** A page from another port of loopback, which shares the UI's cookies. */
async function otherPage(html = ''): Promise<Page> {
  const site = await startHttpServer((_request, response) =>
    response.setHeader('content-type', 'text/html').end(html),
  );
  const page = await browser.newPage();
  await page.context().route(
    (url) => !['127.0.0.1', 'site.test'].includes(url.hostname),
    (route) => route.abort(),
  );
  await page.goto(site.url);
  return page;
}

it("gives nothing to a page whose site's name has been pointed at loopback", async () => {
  const page = await otherPage();
  const reply = await page.goto(`${ui.replace('127.0.0.1', 'site.test')}${WORKFLOWS}`);

  expect([reply?.status(), await reply?.text()]).toEqual([403, expect.not.stringContaining('mine')]);
});

it("lets another site's page neither read nor start a workflow", async () => {
  const page = await otherPage();
  const url = `${ui}${WORKFLOWS}`;

  const read = await page.evaluate((from) => fetch(from).then((reply) => reply.text(), String), url);
  await page.evaluate(async (to) => {
    const body = JSON.stringify({ workflowType: { name: 'any' }, taskQueue: { name: 'none' } });
    await fetch(`${to}/theirs`, { method: 'POST', mode: 'no-cors', credentials: 'include', body }).catch(
      String,
    );
  }, url);

  expect(read).toContain('Failed to fetch');
  expect((await cli.assay('temporal', 'workflow', 'describe', '-w', 'theirs')).stderr).toContain('not found');
});

it("is not shown in another site's frame", async () => {
  const page = await otherPage(`<iframe src="${ui}/namespaces/default/workflows"></iframe>`);

  expect(page.frames().map((frame) => frame.url())).toEqual([page.url(), 'chrome-error://chromewebdata/']);
});

it('opens from a link on another page', async () => {
  const page = await otherPage(`<a href="${ui}/namespaces/default/workflows">Open</a>`);
  await page.getByRole('link').click();

  const row = page.getByRole('link', { name: 'mine', exact: true });
  await row.waitFor({ timeout: 90_000 });
  expect(await row.getAttribute('href')).toContain('/workflows/mine/');
});
