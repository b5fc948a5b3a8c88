import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatMoney } from '../src/money.js';

test('groups thousands and puts the sign first', () => {
  assert.equal(formatMoney(-123405), '-$1,234.05');
});
