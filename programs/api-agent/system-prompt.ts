import { existsSync, readFileSync } from 'node:fs';
import type { BackendConnection } from './backends.js';

const ROLE =
  'You are a software engineer working in a repository, which is the current folder. ' +
  'Use your tools to find out what you need, then reply with your final answer and no tool call.';
const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'];

export function systemPrompt(backends: BackendConnection[], instructions: boolean): string {
  const files = instructions ? INSTRUCTION_FILES.filter((file) => existsSync(file)) : [];
  // A set drops repeated text, since one of the files is often a link to the other.
  const fromProject = new Set(files.map((file) => readFileSync(file, 'utf8')));

  return [ROLE, ...backends.flatMap((backend) => backend.instructions ?? []), ...fromProject].join('\n\n');
}
