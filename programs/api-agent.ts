import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { BuiltinTool } from '../lib/runtime/agents/grant.js';
import type { ProgramSettings } from '../lib/runtime/agents/kinds/own/protocol.js';
import { CUT_OFF } from '../lib/runtime/agents/stream/reading.js';
import type { Message } from '../lib/runtime/models/conversation.js';
import { connectBackends } from './api-agent/backends.js';
import { editTool, readTool, writeTool } from './api-agent/file-tools.js';
import { ask } from './api-agent/model.js';
import { bashTool, globTool, grepTool } from './api-agent/process-tools.js';
import { emit, runProgram, Stop } from './api-agent/program.js';
import { systemPrompt } from './api-agent/system-prompt.js';
import { useTool, type Tool } from './api-agent/tool.js';
import { confineTo, type Confine } from './api-agent/workspace.js';

const MAX_RESULT_CHARACTERS = 100_000;

const BUILTINS: Record<BuiltinTool, (confine: Confine) => Tool> = {
  Read: readTool,
  Glob: globTool,
  Grep: grepTool,
  Bash: bashTool,
  Write: writeTool,
  Edit: editTool,
};

async function loop(settings: ProgramSettings, messages: Message[]): Promise<void> {
  const backends = await connectBackends(settings.servers);
  const system = systemPrompt(backends, settings.instructions);
  const confine = confineTo([process.cwd(), ...(settings.answerFolder ? [settings.answerFolder] : [])]);
  const tools = [
    ...settings.builtins.map((name) => BUILTINS[name](confine)),
    ...backends.flatMap((backend) => backend.tools),
  ];
  const offered = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));

  for (;;) {
    const reply = await ask({ ...settings, system, messages, tools: offered, cache: true });
    emit({ type: 'text', text: reply.text });
    if (reply.truncated) throw new Stop('unanswered', CUT_OFF);

    // Providers refuse a conversation that holds an empty turn.
    if (reply.text !== '' || reply.toolCalls.length > 0) messages.push({ role: 'assistant', ...reply });
    if (reply.toolCalls.length === 0) return;

    for (const call of reply.toolCalls) {
      const { status, output } = await useTool(call, tools, MAX_RESULT_CHARACTERS);
      messages.push({
        role: 'tool',
        callId: call.id,
        name: call.name,
        text: output,
        isError: status !== 'ok',
      });
    }
  }
}

await runProgram(async (settings, prompt) => {
  const file = settings.conversationFile;
  const earlier = file && existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Message[]) : [];
  const messages: Message[] = [...earlier, { role: 'user', text: prompt }];

  try {
    await loop(settings, messages);
  } finally {
    if (file) writeFileSync(file, JSON.stringify(messages));
  }
});
