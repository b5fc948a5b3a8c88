import { expect, it } from '@jest/globals';
import { isLocal } from '../../lib/base/network.js';

it.each([
  ['localhost', true],
  ['gpu-box', true],
  ['192.168.1.4', true],
  ['[::1]', true],
  ['[fd00::4]', true],
  ['[2001:db8::4]', false],
  ['example.com', false],
])('tells whether %s is on a local network', (host, expected) => {
  expect(isLocal(new URL(`http://${host}/v1`))).toBe(expected);
});
