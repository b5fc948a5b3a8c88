import { isAbsolute } from 'node:path';
import { expect, test } from '@jest/globals';
import { homeOf } from '../../lib/base/home.js';

test('an empty HOME does not put the caches in the current folder', () => {
  expect(isAbsolute(homeOf({ HOME: '' }))).toBe(true);
  expect(homeOf({ HOME: '/home/someone' })).toBe('/home/someone');
});
