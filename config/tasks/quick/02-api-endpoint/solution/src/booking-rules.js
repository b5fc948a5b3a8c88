const isHour = (value) => Number.isInteger(value) && value >= 0 && value <= 24;

/** Why a booking cannot be made, or null when it can. */
export function refusalOf({ room, start, end }, rooms, bookings) {
  if (typeof room !== 'string' || !isHour(start) || !isHour(end) || end <= start) {
    return { status: 400, error: 'Send a room, and a start before an end in whole hours from 0 to 24.' };
  }
  if (!rooms.includes(room)) return { status: 404, error: `There is no room "${room}".` };

  const overlaps = (other) => start < other.end && other.start < end;
  const isTaken = bookings.some((other) => other.room === room && overlaps(other));
  return isTaken ? { status: 409, error: 'The room is taken at that time.' } : null;
}
