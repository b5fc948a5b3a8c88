import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RecentCache } from '../src/recent-cache.js';
import { stockCounter } from '../src/stock.js';

function fullCache(first) {
  const cache = new RecentCache(3);
  cache.set('a', first);
  cache.set('b', 2);
  cache.set('c', 3);
  return cache;
}

const keysOf = (cache) => [...'abcdz'].filter((key) => cache.has(key)).join('');

test('a read keeps an entry, whatever its value', () => {
  for (const value of [1, 0, '', false, null, undefined]) {
    const cache = fullCache(value);
    assert.equal(cache.get('a'), value);
    cache.set('d', 4);
    assert.equal(keysOf(cache), 'acd');
  }
});

test('a write keeps an entry', () => {
  const cache = fullCache(1);
  cache.set('a', 9);
  cache.set('d', 4);
  assert.equal(keysOf(cache), 'acd');
  assert.equal(cache.get('a'), 9);
});

test('an update drops nothing', () => {
  const cache = fullCache(1);
  cache.set('c', 9);
  assert.equal(keysOf(cache), 'abc');
});

test('a miss adds and drops nothing', () => {
  const cache = fullCache(1);
  assert.equal(cache.get('z'), undefined);
  assert.equal(keysOf(cache), 'abc');
});

test('looking is not a use', () => {
  const cache = fullCache(1);
  cache.has('a');
  cache.set('d', 4);
  assert.equal(keysOf(cache), 'bcd');
});

test('a popular product is asked for once, even when it is sold out', () => {
  const asked = [];
  const countOf = stockCounter((product) => {
    asked.push(product);
    return 0;
  }, 2);

  for (const product of ['tea', 'jam', 'tea', 'oats', 'tea']) countOf(product);
  assert.deepEqual(asked, ['tea', 'jam', 'oats']);
});
