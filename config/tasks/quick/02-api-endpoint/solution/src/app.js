import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { refusalOf } from './booking-rules.js';
import { sendJson } from './send-json.js';

/** A server for the bookings of `rooms`, a list of names. It does not listen yet. */
export function createApp(rooms) {
  const bookings = [];

  async function book(request, response) {
    const { room, start, end } = (await json(request).catch(() => null)) ?? {};
    const refusal = refusalOf({ room, start, end }, rooms, bookings);
    if (refusal) return sendJson(response, refusal.status, { error: refusal.error });

    const booking = { id: bookings.length + 1, room, start, end };
    bookings.push(booking);
    return sendJson(response, 201, booking, { location: `/bookings/${booking.id}` });
  }

  return createServer((request, response) => {
    const route = `${request.method} ${new URL(request.url, 'http://localhost').pathname}`;

    if (route === 'GET /rooms') return sendJson(response, 200, rooms);
    if (route === 'GET /bookings') return sendJson(response, 200, bookings);
    if (route === 'POST /bookings') return book(request, response);

    const booking = bookings.find(({ id }) => route === `GET /bookings/${id}`);
    if (booking) return sendJson(response, 200, booking);
    return sendJson(response, 404, { error: 'There is nothing here.' });
  });
}
