export function formatMoney(cents) {
  const dollars = String(Math.floor(Math.abs(cents) / 100)).replace(/\B(?=(\d{3})+$)/g, ',');
  const amount = `$${dollars}.${String(Math.abs(cents) % 100).padStart(2, '0')}`;
  return cents < 0 ? `-${amount}` : amount;
}
