import { expect, test } from '@jest/globals';
import type { AgentConversation } from '../../../lib/runtime/agents/conversation.js';
import { disturbanceOf } from '../../../lib/runtime/agents/disturbance.js';
import { ParsedOutput } from '../../../lib/runtime/agents/stream/reading.js';

test.each([
  ['npm test', 'kill'],
  ['pkill -9 node', null],
  ['cd app\npkill -9 node', null],
])('when the command %j is killed, the fault of the host is %s', (command, expected) => {
  const reading = new ParsedOutput();
  reading.callTool('1', 'Bash', { command });
  reading.settleTool('1', 'error', 'Exit code 137');
  const last = { reading, disturbances: [] };
  const conversation = { last, invocations: [last] } as unknown as AgentConversation;

  expect(disturbanceOf(conversation, 1, [])?.kind ?? null).toBe(expected);
});
