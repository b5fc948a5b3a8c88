import { packagePath } from '../../lib/base/package-paths.js';
import type { Api, Price } from '../../lib/domain/model.js';
import type { ScriptedProvider } from './provider.js';

export const PRICE: Price = { input: 1, output: 10, cacheRead: 0.1, cacheWrite: 1.25 };
export const KEY = 'sk-planted-0123456789abcdef';
export const KEY_ENV = { SCRIPTED_KEY: KEY };

/** Questions `Q1` to `Qn`, to each of which `src/answer.txt` is the right answer. */
export function questions(count: number): object[] {
  return Array.from({ length: count }, (_, index) => ({
    id: `Q${index + 1}`,
    cls: 'lookup',
    prompt: `Where is widget number ${index + 1} kept?`,
    checklist: [{ id: 'f1', match: { type: 'path', value: 'src/answer.txt' } }],
  }));
}

/** The files of a small repository with `count` questions and this configuration. */
export function sampleFiles(count: number, config: object) {
  return {
    'src/answer.txt': 'widgets\n',
    'assay/questions/sample.json': questions(count),
    'assay/config.json': config,
  };
}

/** The configuration of a priced model named `scripted`. */
export function scriptedModel(provider: ScriptedProvider, api: Api = 'anthropic', price = PRICE) {
  return {
    providers: { local: provider.config(api, 'SCRIPTED_KEY') },
    models: { scripted: { provider: 'local', price } },
  };
}

/** An agent that is a shell script. */
export function shellAgent(script: string, extra: object = {}) {
  return { kind: 'command', command: ['sh', '-c', script], ...extra };
}

/** Flags that leave out the judge and the baseline. */
export const BARE = ['--no-judge', '--no-baseline'];

/** A command agent that sends its prompt to the gateway `calls` times, and prints the last reply. */
export function callingAgent(calls = 1, env: Record<string, string> = {}) {
  const script = packagePath('test', 'fixtures', 'calling-agent.mjs');
  return { kind: 'command', command: ['node', script, String(calls)], mounts: [script], env };
}

/** A command agent that calls one tool of a server, and prints the result. `before` is a shell command. */
export function callingTool(server: string, tool: string, input: object, before = ':') {
  const script = packagePath('test', 'fixtures', 'calling-tool.mjs');
  const command = [
    'sh',
    '-c',
    `${before}; exec node "$@"`,
    'sh',
    script,
    server,
    tool,
    JSON.stringify(input),
  ];
  return { kind: 'command', command, mounts: [script] };
}

/** The number of the question that a request is about. */
export function widgetOf(request: { messages: unknown }): number {
  return Number(/widget number (\d+)/.exec(JSON.stringify(request.messages))?.[1]);
}
