import { expect, test } from '@jest/globals';
import { observationSchema } from '../../../lib/domain/row.js';
import { joinResults } from '../../../lib/runtime/agents/joined.js';
import type { AgentResult } from '../../../lib/runtime/agents/runner.js';

function session(executed: string[]): AgentResult {
  const observation = observationSchema.parse({
    available_tools: ['Read', 'Bash'],
    tools_executed: executed,
  });
  return { outcome: 'ok', stop: null, disturbance: null, observation, transcript: [], raw: '' };
}

test('an attempt of two sessions lists every call in order, and each available tool once', () => {
  expect(joinResults(session(['Read', 'Bash']), session(['Bash', 'Bash'])).observation).toMatchObject({
    available_tools: ['Read', 'Bash'],
    tools_executed: ['Read', 'Bash', 'Bash', 'Bash'],
  });
});
