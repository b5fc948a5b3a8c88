import { describe, expect, test } from '@jest/globals';
import type { AgentConfig } from '../../../lib/domain/config.js';
import { pairing } from '../../../lib/runtime/agents/agents.js';
import type { ArmSettings } from '../../../lib/runtime/agents/grant.js';

const SEARCH = ['Read', 'Glob', 'Grep'];
const INDEX = 'mcp__idx__search';

type Case = AgentConfig & Partial<ArmSettings & Parameters<typeof pairing>[2]>;

function pair({ kind, answer, model = 'a-model', measuresSystem = false, login = false, ...arm }: Case) {
  return pairing(
    { kind, answer },
    { tools: SEARCH, instructions: false, toolSearch: false, ...arm },
    { model, measuresSystem, login },
  );
}

describe('pairing an agent with an arm', () => {
  test.each<[Case, RegExp]>([
    [{ kind: 'command', tools: ['Read', INDEX] }, /ungated.*Grant both Glob and Grep/],
    [{ kind: 'codex', tools: ['Read', INDEX] }, /ungated/],
    [{ kind: 'codex', tools: ['Read', INDEX], measuresSystem: true }, /ungated/],
    [{ kind: 'codex', tools: [INDEX], answer: 'file' }, /ungated/],
    [{ kind: 'claude', model: 'none' }, /needs a model\. Pass --models/],
    [{ kind: 'claude', tools: ['grep'] }, /Did you mean "Grep"/],
    [{ kind: 'claude', effort: 'hihg' }, /Did you mean "high"/],
    [{ kind: 'gemini', toolSearch: true }, /no tool search/],
    [{ kind: 'opencode', login: true }, /cannot run on a login/],
    [{ kind: 'copilot', tools: [`mcp__${'long'.repeat(15)}__search`] }, /shorter "mcp.serverName"/],
    [{ kind: 'command', login: true }, /cannot run on a login/],
    [{ kind: 'retrieve' }, /one backend/],
  ])('refuses %j', (given, reason) => {
    expect(pair(given)).toEqual({ refusal: expect.stringMatching(reason) });
  });

  test.each<[Case, string, unknown[]]>([
    [{ kind: 'claude', tools: ['Read', INDEX], login: true }, 'enforced', []],
    [{ kind: 'claude', answer: 'file' }, 'enforced', ['Write']],
    [{ kind: 'codex' }, 'ungated', ['exec_command', 'write_stdin']],
    [
      { kind: 'codex', tools: [INDEX] },
      'enforced',
      Array.from({ length: 3 }, () => expect.stringContaining('_mcp_resource')),
    ],
    [{ kind: 'opencode', tools: ['Edit'] }, 'enforced', ['write']],
    [{ kind: 'command', model: 'none' }, 'ungated', []],
    [{ kind: 'command', tools: [], measuresSystem: true }, 'ungated', []],
    [{ kind: 'retrieve', tools: ['Read', INDEX], model: 'none' }, 'enforced', []],
  ])('admits %j as %s, and lists what cannot be removed', (given, builtins, unremovable) => {
    expect(pair(given)).toMatchObject({ enforcement: { mcp_servers: 'enforced', builtins }, unremovable });
  });
});
