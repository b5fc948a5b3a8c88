import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseDuration } from '../src/duration.js';

test('adds up the parts', () => {
  assert.equal(parseDuration('1h 30m'), 5400);
});

test('refuses text that is no duration', () => {
  assert.throws(() => parseDuration('soon'), SyntaxError);
});
