import { formatMoney } from './money.js';

export function statement(entries) {
  const lines = entries.map(({ date, cents }) => {
    const amount = cents < 0 ? `(${formatMoney(-cents)})` : formatMoney(cents);
    return `${date}  ${amount}`;
  });
  return lines.join('\n');
}
