import { expect, test } from '@jest/globals';
import { loadSyntax } from '../../../lib/base/syntax.js';
import { callsInScript } from '../../../lib/sources/behaviours/code-mode.js';

test("a script's calls are read by name, also one that every JavaScript object has", async () => {
  const input = `if (tools.hasOwnProperty('exec_command')) await tools.exec_command({ cmd: 'npm test' });`;
  const step = { type: 'tool', tool: 'exec', input: { input }, output: '', status: 'ok' } as const;

  expect(callsInScript(await loadSyntax(), step)).toMatchObject([
    { tool: 'hasOwnProperty' },
    { tool: 'Bash', input: { cmd: 'npm test' } },
  ]);
});
