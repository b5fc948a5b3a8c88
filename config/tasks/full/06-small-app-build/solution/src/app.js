import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { renderPage } from './page.js';
import { Refusal } from './shed.js';

const HTML = { 'content-type': 'text/html; charset=utf-8' };
const JSON_TYPE = { 'content-type': 'application/json' };

function change(shed, path, form) {
  if (path === '/tools') return shed.add(form.get('name'));

  const [, id, action] = /^\/tools\/([^/]+)\/(lend|return|delete)$/.exec(path) ?? [];
  if (!action) throw new Refusal(404, 'There is no such page.');
  return shed[action](id, form.get('borrower'));
}

async function answer(shed, request) {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');

  if (request.method === 'POST') {
    change(shed, pathname, new URLSearchParams(await text(request)));
    return [303, { location: '/' }, ''];
  }
  if (pathname === '/api/tools') return [200, JSON_TYPE, JSON.stringify(shed.tools())];
  if (pathname === '/') return [200, HTML, renderPage(shed.tools(), { query: searchParams.get('q') ?? '' })];
  throw new Refusal(404, 'There is no such page.');
}

export function createApp(shed) {
  function explain(error) {
    if (error instanceof Refusal)
      return [error.status, HTML, renderPage(shed.tools(), { alert: error.message })];

    console.error(error);
    return [500, HTML, renderPage(shed.tools(), { alert: 'That was not saved. Try again.' })];
  }

  return createServer(async (request, response) => {
    const [status, headers, body] = await answer(shed, request).catch(explain);
    response.writeHead(status, headers).end(body);
  });
}
