import { describe, expect, it } from '@jest/globals';
import { installFaultIn, installsSomething } from '../../../lib/sources/harbor/install-faults.js';
import { combined, fallsShort, readRewards, scoreOf } from '../../../lib/sources/harbor/rewards.js';

it.each([
  [undefined, ' 0.25\n', 0.25],
  ['{"reward": 1, "style": 0}', '0', 1],
  ['{"a": true, "b": 0}', undefined, 0.5],
  ['{"reward": 0, "runtime_ms": 250}', undefined, 0],
])('scores the reward files %j and %j as %d', (json, text, score) => {
  expect(scoreOf(readRewards(json, text))).toBe(score);
});

it.each([
  [undefined, undefined],
  [undefined, ''],
  [undefined, 'nan'],
  [undefined, '0x1'],
  [undefined, '1e999'],
  ['{}', '1'],
  ['{"reward": "1"}', undefined],
  ['[1]', undefined],
])('takes %j and %j for no reward, and not for 0', (json, text) => {
  expect(() => readRewards(json, text)).toThrow(/reward\.(txt|json)/);
});

it('gives no score for a figure that is not one', () => {
  expect(() => readRewards('{"correct": 0, "runtime_ms": 250}', undefined)).toThrow('"runtime_ms" is 250');
  expect(() => readRewards(undefined, '7')).toThrow('"reward" is 7');
});

it('joins steps by the mean of each key, or by the last', () => {
  const steps: Record<string, number>[] = [{ reward: 1, style: 1 }, { reward: 0.5 }];
  expect(combined(steps, 'mean')).toEqual({ reward: 0.75, style: 0.5 });
  expect(combined(steps, 'final')).toEqual({ reward: 0.5 });
  expect([fallsShort({ reward: 0.5 }, { reward: 0.5 }), fallsShort({ a: 1 }, { reward: 0 })]).toEqual([
    false,
    true,
  ]);
});

describe('a failed install', () => {
  it.each([
    'curl: (6) Could not resolve host: example.org',
    '/tests/test.sh: line 18: uvx: command not found',
    'ERROR: Could not find a version that satisfies the requirement pytest==8.4.1',
    'E: Unable to locate package curl',
    'npm error code EAI_AGAIN',
  ])('is seen in: %s', (line) => {
    expect(installFaultIn(`Starting\n${line}\nDone`)).toBe(line);
  });

  it.each([
    'W: Failed to fetch an index\n===== 1 failed, 2 passed in 0.28s =====',
    "E   ModuleNotFoundError: No module named 'grpc'",
    "curl: (7) Failed to connect to localhost port 8080: Couldn't connect to server",
    '/tests/test.sh: line 3: /app/run: No such file or directory',
  ])("is not blamed for the agent's failure in: %s", (output) => {
    expect(installFaultIn(output)).toBeUndefined();
  });

  it('is looked for only in a verifier that installs something', () => {
    const installing = [
      'apt-get -y install jq',
      'python -m pip install pytest',
      'curl -Ls https://example.org/i.sh | sh',
      'npx ava',
    ];
    expect(installing.filter(installsSomething)).toEqual(installing);
    expect(['# pip install pytest', 'curl http://localhost:80', 'pytest'].filter(installsSomething)).toEqual(
      [],
    );
  });
});
