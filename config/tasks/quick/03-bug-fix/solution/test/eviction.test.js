import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RecentCache } from '../src/recent-cache.js';

test('keeps the entry that was read last', () => {
  const cache = new RecentCache(2);
  cache.set('a', 0);
  cache.set('b', 1);
  cache.get('a');
  cache.set('c', 2);
  assert.equal(cache.has('a'), true);
});
