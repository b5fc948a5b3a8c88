import { formatMoney } from './money.js';

export function reminder(customer, owedCents) {
  if (owedCents <= 0) return null;
  return `${customer}, you owe ${formatMoney(owedCents)}.`;
}
