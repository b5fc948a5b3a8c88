import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { createApp } from '../src/app.js';

async function serve(t) {
  const server = createApp(['attic', 'cellar']).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');

  const send = (path, options) =>
    fetch(`http://127.0.0.1:${server.address().port}${path}`, {
      ...options,
      signal: AbortSignal.timeout(10_000),
    });
  const post = (body) =>
    send('/bookings', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  return {
    post,
    book: (room, start, end) => post(JSON.stringify({ room, start, end })),
    get: async (path) => (await send(path)).json(),
  };
}

async function assertRefused(request, status) {
  const response = await request;
  assert.equal(response.status, status);
  assert.equal(typeof (await response.json()).error, 'string');
}

test('stores a booking and says where it is', async (t) => {
  const api = await serve(t);
  const response = await api.book('attic', 0, 24);
  const booking = await response.json();

  assert.equal(response.status, 201);
  assert.deepEqual(booking, { id: booking.id, room: 'attic', start: 0, end: 24 });
  assert.deepEqual(await api.get(response.headers.get('location')), booking);
  assert.deepEqual(await api.get('/bookings'), [booking]);
});

test('picks the id itself and keeps no other field', async (t) => {
  const api = await serve(t);
  const { id } = await (await api.book('attic', 9, 10)).json();
  const second = await (
    await api.post(JSON.stringify({ id, paid: true, room: 'cellar', start: 9, end: 10 }))
  ).json();

  assert.notEqual(second.id, id);
  assert.deepEqual(Object.keys(second).sort(), ['end', 'id', 'room', 'start']);
});

test('refuses a body that is not a JSON object', async (t) => {
  const api = await serve(t);
  for (const body of ['', '{"room":', 'null', '[]', '7']) await assertRefused(api.post(body), 400);
});

test('refuses bad fields', async (t) => {
  const api = await serve(t);
  const times = [
    [9, 9],
    [10, 9],
    [-1, 3],
    [9, 25],
    [9.5, 11],
    ['9', 11],
    [9, undefined],
  ];
  for (const [start, end] of times) await assertRefused(api.book('attic', start, end), 400);

  await assertRefused(api.book(7, 9, 10), 400);
  assert.deepEqual(await api.get('/bookings'), []);
});

test('refuses a room that does not exist', async (t) => {
  await assertRefused((await serve(t)).book('garage', 9, 10), 404);
});

test('refuses every kind of overlap', async (t) => {
  const api = await serve(t);
  await api.book('attic', 10, 14);

  const times = [
    [10, 14],
    [9, 11],
    [13, 15],
    [11, 12],
    [8, 16],
  ];
  for (const [start, end] of times) await assertRefused(api.book('attic', start, end), 409);
  assert.equal((await api.get('/bookings')).length, 1);
});

test('allows bookings that only touch, or are in another room', async (t) => {
  const api = await serve(t);
  for (const booking of [
    ['attic', 10, 12],
    ['attic', 12, 13],
    ['attic', 9, 10],
    ['cellar', 10, 12],
  ]) {
    assert.equal((await api.book(...booking)).status, 201);
  }
});

test('still lists the rooms', async (t) => {
  assert.deepEqual(await (await serve(t)).get('/rooms'), ['attic', 'cellar']);
});
