import { expect, it } from '@jest/globals';
import { parse } from 'smol-toml';
import { needsPathAudit, type SandboxCapabilities } from '../../../lib/domain/sandbox.js';
import type { LaunchContext } from '../../../lib/runtime/agents/definition.js';
import { grantOf } from '../../../lib/runtime/agents/grant.js';
import { codexFiles } from '../../../lib/runtime/agents/kinds/codex/config.js';
import { capabilitiesOf } from '../../../lib/runtime/sandbox/isolations.js';

function codexSandbox(capabilities: SandboxCapabilities): unknown {
  const context: LaunchContext = {
    install: { argv: [], version: null, warnings: [], mounts: [], path: [] },
    grant: grantOf({ tools: ['Read', 'Bash'], instructions: false, toolSearch: false }),
    model: 'any',
    api: 'openai-responses',
    isAtCloud: false,
    maxOutputTokens: 100,
    gateway: { url: 'http://127.0.0.1:1', token: 'token' },
    servers: {},
    folders: { workspace: '/workspace', home: '/home', tmp: '/tmp' },
    capabilities,
    allowHosts: [],
    login: false,
    answerFile: null,
    resumable: false,
    continuation: 0,
  };
  return parse(codexFiles(context)['.codex/config.toml'] ?? '').sandbox_mode;
}

it.each([
  ['declares nothing', {}, 'workspace-write', true],
  ['confines only files', { confinesFiles: true }, 'workspace-write', false],
  ['confines only the network', { confinesNetwork: true }, 'workspace-write', true],
  ['is a copy', capabilitiesOf('copy'), 'workspace-write', true],
  ['is a namespace', capabilitiesOf('namespace'), 'danger-full-access', false],
  ['the user has switched off', capabilitiesOf('none'), 'danger-full-access', false],
] as const)('guards Codex as it must in a sandbox that %s', (_kind, capabilities, mode, isAudited) => {
  expect([codexSandbox(capabilities), needsPathAudit(capabilities)]).toEqual([mode, isAudited]);
});
