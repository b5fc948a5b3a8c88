import dns from 'node:dns/promises';
import { expect, jest, test } from '@jest/globals';
import { destinationOf } from '../../../lib/runtime/gateway/host-proxy.js';

// No connection is made, and the look-up is scripted.
test.each([
  [['2001:db8::1', '192.0.2.1'], {}, 'http://192.0.2.1:81/a'],
  [['2001:db8::1'], {}, 'http://[2001:db8::1]:81/a'],
  [['192.0.2.1', '127.0.0.1'], {}, undefined],
  [[], {}, undefined],
  [[], { http_proxy: 'proxy.invalid' }, 'http://task.invalid:81/a'],
])("a task's host with the addresses %j, under %j, is reached at %s", async (addresses, env, expected) => {
  const found = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  jest.spyOn(dns, 'lookup').mockResolvedValueOnce(found as never);

  const destination = await destinationOf(new URL('http://task.invalid:81/a'), {
    taskHosts: ['task.invalid'],
    env,
  });
  expect(destination?.url.href).toBe(expected);
});
