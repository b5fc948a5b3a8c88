import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDuration, parseDuration } from '../src/duration.js';

function assertRefused(...texts) {
  for (const text of texts) assert.throws(() => parseDuration(text), SyntaxError, `"${text}" was accepted`);
}

test('reads back whatever formatDuration writes', () => {
  for (const seconds of [0, 1, 59, 60, 3605, 86_400, 93_784, 9_999_999]) {
    assert.equal(parseDuration(formatDuration(seconds)), seconds);
  }
  assert.equal(formatDuration(93_784), '1d 2h 3m 4s');
});

test('spaces are optional', () => {
  for (const text of ['1h30m', '1h   30m', '  1h 30m ']) assert.equal(parseDuration(text), 5400);
});

test('a number may overflow its unit', () => {
  assert.equal(parseDuration('48h 90m'), 178_200);
});

test('refuses empty text', () => assertRefused('', '   '));

test('refuses units that repeat or are out of order', () => assertRefused('1h 1h', '30m 1h', '1s1d'));

test('refuses anything but whole numbers with units', () => {
  assertRefused('90', 'h', '1.5h', '-1h', '1 h', '1w', '1H', '1h 30', 'about 1h', '1h later', '5ms');
});
