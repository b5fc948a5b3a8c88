import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatMoney } from '../src/money.js';
import { receiptLine } from '../src/receipt.js';
import { reminder } from '../src/reminder.js';
import { statement } from '../src/statement.js';

test('formatMoney pads cents, groups thousands and puts the sign first', () => {
  const texts = [0, 7, -5, 99_999, 123_456, -100_000_000].map((cents) => formatMoney(cents));
  assert.deepEqual(texts, ['$0.00', '$0.07', '-$0.05', '$999.99', '$1,234.56', '-$1,000,000.00']);
});

test('a receipt reads as before', () => {
  assert.equal(receiptLine({ name: 'Desk', quantity: 2, unitCents: 60_005 }), '2 x Desk: $1,200.10');
  assert.equal(receiptLine({ name: 'Coupon', quantity: 1, unitCents: -300 }), '1 x Coupon: -$3.00');
  assert.equal(receiptLine({ name: 'Coupon', quantity: 0, unitCents: -300 }), '0 x Coupon: $0.00');
});

test('a reminder reads as before', () => {
  assert.equal(reminder('Customer 7', 250_000), 'Customer 7, you owe $2,500.00.');
  assert.equal(reminder('Customer 7', 0), null);
});

test('a statement still puts a debit in brackets', () => {
  const entries = [
    { date: '1 May', cents: 100 },
    { date: '2 May', cents: -123_456 },
  ];
  assert.equal(statement(entries), '1 May  $1.00\n2 May  ($1,234.56)');
});
