import type { JsonObject } from '../../lib/base/json.js';
import type { Api } from '../../lib/domain/model.js';

export interface Call {
  name: string;
  input: JsonObject;
}

/** How a model would use one CLI. It is written apart from the definitions, which it exists to check. */
export interface Cli {
  kind: string;
  api: Api;
  model: string;
  /** What the wire should hold for Read, Glob and Grep. */
  searchTools: string[];
  /** What the wire should hold for nothing but the tool `search` of this server. */
  backendTools(server: string): string[];
  grep(pattern: string): Call;
  read(path: string): Call;
  shell(command: string): Call;
  write(path: string, content: string): Call;
}

export const CLIS: Cli[] = [
  {
    kind: 'claude',
    api: 'anthropic',
    model: 'claude-sonnet-4-6',
    searchTools: ['Glob', 'Grep', 'Read'],
    backendTools: (server) => [`mcp__${server}__search`],
    grep: (pattern) => ({ name: 'Grep', input: { pattern } }),
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
    shell: (command) => ({ name: 'Bash', input: { command } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  },
  {
    kind: 'codex',
    api: 'openai-responses',
    model: 'gpt-6.2-sol',
    searchTools: ['exec_command', 'write_stdin'],
    backendTools: (server) => [
      `mcp__${server}__search`,
      'list_mcp_resources',
      'list_mcp_resource_templates',
      'read_mcp_resource',
    ],
    grep: (pattern) => ({ name: 'exec_command', input: { cmd: `grep -rn ${pattern} src` } }),
    read: (path) => ({ name: 'exec_command', input: { cmd: `cat ${path}` } }),
    shell: (cmd) => ({ name: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
    write: (path, content) => ({
      name: 'apply_patch',
      input: { input: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n` },
    }),
  },
  {
    kind: 'opencode',
    api: 'openai-chat',
    model: 'scripted-model',
    searchTools: ['glob', 'grep', 'read'],
    backendTools: (server) => [`${server}_search`],
    grep: (pattern) => ({ name: 'grep', input: { pattern } }),
    read: (filePath) => ({ name: 'read', input: { filePath } }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'A command' } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  },
  {
    kind: 'copilot',
    api: 'openai-chat',
    model: 'scripted-model',
    searchTools: ['glob', 'grep', 'view'],
    backendTools: (server) => [`${server}-search`],
    grep: (pattern) => ({ name: 'grep', input: { pattern } }),
    read: (path) => ({ name: 'view', input: { path } }),
    shell: (command) => ({ name: 'bash', input: { command, description: 'A command' } }),
    write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
  },
  {
    kind: 'gemini',
    api: 'gemini',
    model: 'gemini-2.5-pro',
    searchTools: ['glob', 'grep_search', 'read_file'],
    backendTools: (server) => [`mcp_${server}_search`],
    grep: (pattern) => ({ name: 'grep_search', input: { pattern } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  },
];

export function cliOf(kind: string): Cli {
  const cli = CLIS.find((candidate) => candidate.kind === kind);
  if (!cli) throw new Error(`There is no CLI named ${kind}.`);
  return cli;
}

const question = {
  id: 'Q1',
  cls: 'lookup',
  prompt: 'Which file has the needle?',
  checklist: [{ id: 'f', match: { type: 'path', value: 'src/a.txt' } }],
};

/** A repository with one question. */
export const NEEDLE_PROJECT = {
  'src/a.txt': 'the needle is here\n',
  'assay/questions/core.json': [question],
};
