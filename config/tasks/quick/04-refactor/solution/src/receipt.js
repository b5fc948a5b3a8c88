import { formatMoney } from './money.js';

export function receiptLine({ name, quantity, unitCents }) {
  return `${quantity} x ${name}: ${formatMoney(quantity * unitCents)}`;
}
