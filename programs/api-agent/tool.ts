import { messageOf } from '../../lib/base/input-error.js';
import type { JsonObject } from '../../lib/base/json.js';
import type { ToolCall, ToolDefinition } from '../../lib/runtime/models/conversation.js';
import { emit } from './program.js';

export interface Tool extends ToolDefinition {
  run(input: JsonObject): string | Promise<string>;
}

export interface ToolOutput {
  status: 'ok' | 'error' | 'denied';
  output: string;
}

/** Thrown when a tool call asks for something that the agent may not access. */
export class Denied extends Error {}

export interface Parameter {
  type: 'string' | 'integer' | 'boolean';
  description: string;
}

export function parameters(required: Record<string, Parameter>, optional: Record<string, Parameter> = {}) {
  return { type: 'object', properties: { ...required, ...optional }, required: Object.keys(required) };
}

export function requiredText(input: JsonObject, name: string): string {
  const value = input[name];
  if (typeof value !== 'string') throw new Error(`"${name}" is required, and must be a string.`);
  return value;
}

async function outputOf(call: ToolCall, tools: Tool[]): Promise<ToolOutput> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return { status: 'denied', output: `There is no tool named ${call.name}.` };

  try {
    return { status: 'ok', output: await tool.run(call.input) };
  } catch (error) {
    return { status: error instanceof Denied ? 'denied' : 'error', output: messageOf(error) };
  }
}

/** Carries out a call and reports it. A tool's failure is output too, for the model to read. */
export async function useTool(call: ToolCall, tools: Tool[], maxCharacters: number): Promise<ToolOutput> {
  emit({ type: 'tool_call', id: call.id, tool: call.name, input: call.input });

  const { status, output: whole } = await outputOf(call, tools);
  const note = `\n[Cut off after ${maxCharacters} characters. Ask for less.]`;
  const output = whole.length > maxCharacters ? whole.slice(0, maxCharacters) + note : whole;

  emit({ type: 'tool_result', id: call.id, status, output });
  return { status, output };
}
