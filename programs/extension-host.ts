/** Imports a user's bundled extension, and describes it or calls one of its graders, sources or agents. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { mapValues } from 'es-toolkit';
import { isObject } from '../lib/base/json.js';
import {
  EXTENSION_METHODS,
  type AgentInput,
  type Extension,
  type GraderInput,
} from '../lib/domain/extension.js';

type Module = Extension & Record<string, unknown>;

/** The exit code that Assay takes for a fault of the program, and so never scores as 0. */
const BROKEN = 126;
/** Assay reads this descriptor, and leads standard output elsewhere, so that an extension is free to print. */
const RESULT_DESCRIPTOR = 3;
/** Assay shows the last thousand characters of an agent's error output, and the message must be among them. */
const MOST_MESSAGE_CHARACTERS = 500;
const MOST_FRAMES = 3;

const [bundle = '', part = '', name = ''] = process.argv.slice(2);
const { env } = process;

function onEarlyExit(): void {
  console.error('It exited, or waited for a promise that never settles, before it gave a result.');
  process.exitCode = BROKEN;
}

/** Exiting also ends any timer or connection that the extension has left open. */
function exit(code: number): never {
  process.off('exit', onEarlyExit);
  process.exit(code);
}

/** The message and its cause, then the first frames that are in the user's own files. */
function describeError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : inspect(error);

  const cause = error.cause instanceof Error ? ` (${error.cause.message})` : '';
  const frames = (error.stack ?? '')
    .replaceAll(`${resolve(dirname(bundle))}/`, '')
    .split('\n')
    .filter((line) => /^\s+at .*:\d+/.test(line) && !/node:|node_modules|extension-host/.test(line));
  const message = `${String(error)}${cause}`.slice(0, MOST_MESSAGE_CHARACTERS);
  return [message, ...frames.slice(0, MOST_FRAMES)].join('\n');
}

function fail(error: unknown): never {
  console.error(describeError(error));
  if (env.ASSAY_MODEL === 'none')
    console.error('This run has no model. If the agent calls one, give --models.');
  exit(BROKEN);
}

/** What Assay checks of a grader, a source or an agent. A function cannot be sent, so its type is. */
function outlineOf(entry: unknown, method: string): unknown {
  if (!isObject(entry)) return typeof entry;

  const types = mapValues(entry, (value) => typeof value);
  return { ...types, [method]: typeof entry[method], timeoutMs: entry.timeoutMs };
}

function describe(module: Module): unknown {
  const outline: Record<string, unknown> = mapValues({ ...module }, (value) => typeof value);

  for (const [key, method] of Object.entries(EXTENSION_METHODS)) {
    const entries = module[key];
    if (isObject(entries)) outline[key] = mapValues(entries, (entry) => outlineOf(entry, method));
  }
  return outline;
}

async function runAgent({ agents }: Module, prompt: string): Promise<string> {
  const { mcpServers } = JSON.parse(readFileSync(env.ASSAY_MCP_CONFIG ?? '', 'utf8')) as AgentInput;

  const answer: unknown = await agents?.[name]?.run({
    prompt,
    model: env.ASSAY_MODEL ?? '',
    maxOutputTokens: Number(env.ASSAY_MAX_OUTPUT_TOKENS),
    tools: env.ASSAY_TOOLS ? env.ASSAY_TOOLS.split(',') : [],
    mcpServers,
    effort: env.ASSAY_EFFORT,
  });
  if (typeof answer === 'string') return answer;
  return fail(`The agent "${name}" returned ${inspect(answer)}. Return its answer as a string.`);
}

/** JSON would turn NaN into null, and the error should show what was given. */
function keepingNaN(_key: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

function resultOf(module: Module, input: string): unknown {
  if (part === 'graders') return module.graders?.[name]?.grade(JSON.parse(input) as GraderInput);
  if (part !== 'sources') return describe(module);

  const root = JSON.parse(input) as string;
  process.chdir(root);
  return module.sources?.[name]?.load({ root });
}

async function main(): Promise<void> {
  const input = await text(process.stdin);
  const { default: module } = (await import(pathToFileURL(bundle).href)) as { default: Module };

  const result =
    part === 'agents'
      ? await runAgent(module, input)
      : JSON.stringify((await resultOf(module, input)) ?? null, keepingNaN);
  writeFileSync(RESULT_DESCRIPTOR, result);
}

process.on('uncaughtException', fail).on('exit', onEarlyExit);
main().then(() => exit(0), fail);
