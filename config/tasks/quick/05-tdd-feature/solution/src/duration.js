const UNITS = { d: 86_400, h: 3600, m: 60, s: 1 };

export function formatDuration(seconds) {
  const parts = [];
  let left = seconds;

  for (const [unit, size] of Object.entries(UNITS)) {
    if (left >= size) parts.push(`${Math.floor(left / size)}${unit}`);
    left %= size;
  }
  return parts.join(' ') || '0s';
}

const DURATION = /^(?:(\d+)d *)?(?:(\d+)h *)?(?:(\d+)m *)?(?:(\d+)s)?$/;

export function parseDuration(text) {
  const [whole, ...counts] = DURATION.exec(text.trim()) ?? [];
  if (!whole) throw new SyntaxError(`"${text}" is not a duration, such as "1h 30m".`);

  return Object.values(UNITS).reduce((total, size, index) => total + size * Number(counts[index] ?? 0), 0);
}
