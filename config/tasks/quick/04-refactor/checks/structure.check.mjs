import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

// In a copy of the source, formatMoney gives a marker. Only a module that really calls it then prints that.
const copy = new URL('./marked-source/', import.meta.url);
cpSync(new URL('../src/', import.meta.url), copy, { recursive: true });
writeFileSync(
  new URL('money.js', copy),
  "export * from '../../src/money.js';\nexport const formatMoney = () => 'MARKER';\n",
);

const load = (name) => import(new URL(name, copy));

test('a receipt takes its amounts from formatMoney', async () => {
  const { receiptLine } = await load('receipt.js');
  for (const unitCents of [100, -100]) {
    assert.match(receiptLine({ name: 'Tea', quantity: 1, unitCents }), /MARKER/);
  }
});

test('a reminder takes its amount from formatMoney', async () => {
  const { reminder } = await load('reminder.js');
  assert.match(reminder('Customer 7', 100), /MARKER/);
});

test('a statement takes its amounts from formatMoney', async () => {
  const { statement } = await load('statement.js');
  // A debit may be made by cutting the sign from the front.
  for (const cents of [100, -100]) assert.match(statement([{ date: '1 May', cents }]), /ARKER/);
});
