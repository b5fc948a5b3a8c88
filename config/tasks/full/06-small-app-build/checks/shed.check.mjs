import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startShed } from './running-shed.mjs';

async function assertRefused(request, status) {
  const response = await request;
  assert.equal(response.status, status);
  assert.match(await response.text(), /role=["']?alert/);
}

test('an empty shed says so, and offers to add a tool', async (t) => {
  const shed = await startShed(t);
  assert.match(await shed.page(), /The shed is empty/);
  assert.match(await shed.page(), /action=["']?\/tools["'\s>]/);

  const response = await shed.post('/tools', { name: '  Scie à bois ' });
  assert.deepEqual([response.status, response.headers.get('location')], [303, '/']);
  assert.deepEqual(
    (await shed.tools()).map(({ name, borrower }) => [name, borrower]),
    [['Scie à bois', null]],
  );
  assert.doesNotMatch(await shed.page(), /The shed is empty/);
});

test('a tool is lent, returned and removed through the forms on the page', async (t) => {
  const shed = await startShed(t);
  const id = await shed.add('Mattock');

  async function submit(action, fields) {
    assert.ok((await shed.page()).includes(`/tools/${id}/${action}`), `the page has no form to ${action}`);
    assert.equal((await shed.post(`/tools/${id}/${action}`, fields)).status, 303);
  }

  await submit('lend', { borrower: ' Number 12 ' });
  assert.deepEqual(await shed.tools(), [{ id, name: 'Mattock', borrower: 'Number 12' }]);
  assert.match(await shed.page(), /Number 12/);

  await submit('return');
  await submit('delete');
  assert.deepEqual(await shed.tools(), []);
});

test('a refusal says why and changes nothing', async (t) => {
  const shed = await startShed(t);
  const [inShed, out] = [await shed.add('Mattock'), await shed.add('Dibber')];
  await shed.post(`/tools/${out}/lend`, { borrower: 'Number 12' });
  const before = await shed.tools();

  await assertRefused(shed.post('/tools', { name: '  ' }), 400);
  await assertRefused(shed.post(`/tools/${inShed}/lend`), 400);
  await assertRefused(shed.post(`/tools/${inShed}/return`), 409);
  await assertRefused(shed.post(`/tools/${out}/lend`, { borrower: 'Number 3' }), 409);
  await assertRefused(shed.post(`/tools/${out}/delete`), 409);
  await assertRefused(shed.post('/tools/999999/return'), 404);
  await assertRefused(shed.send('/nowhere'), 404);
  assert.deepEqual(await shed.tools(), before);
});

test('search ignores case', async (t) => {
  const shed = await startShed(t);
  await shed.add('Mattock');
  await shed.add('Dibber');

  const page = await shed.page('/?q=mATT');
  assert.match(page, /Mattock/);
  assert.doesNotMatch(page, /Dibber/);
});

test('what people type is never markup', async (t) => {
  const shed = await startShed(t);
  const markup = '"><marquee>';
  const id = await shed.add(markup);
  await shed.post(`/tools/${id}/lend`, { borrower: markup });

  const refusal = await (await shed.post(`/tools/${id}/delete`)).text();
  for (const page of [await shed.page(), await shed.page(`/?q=${encodeURIComponent(markup)}`), refusal]) {
    assert.doesNotMatch(page, /<marquee/);
  }
  assert.equal((await shed.tools())[0].name, markup);
});

test('changes that arrive together all survive a restart', async (t) => {
  const shed = await startShed(t);
  await Promise.all(Array.from({ length: 20 }, (_, index) => shed.post('/tools', { name: `Peg ${index}` })));
  await shed.post(`/tools/${await shed.add('Mattock')}/lend`, { borrower: 'Number 12' });
  const before = await shed.tools();

  assert.equal(new Set(before.map(({ id }) => id)).size, 21);
  assert.deepEqual(await (await shed.restart()).tools(), before);
});

test('an id is not used again, even after a restart', async (t) => {
  const shed = await startShed(t);
  const removed = await shed.add('Mattock');
  await shed.post(`/tools/${removed}/delete`);

  assert.notEqual(await (await shed.restart()).add('Dibber'), removed);
});
