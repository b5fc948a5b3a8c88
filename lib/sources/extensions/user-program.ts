import { join } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { homeOf } from '../../base/home.js';
import { InputError } from '../../base/input-error.js';
import { parseJson } from '../../base/json.js';
import { known } from '../../base/lists.js';
import { programPath } from '../../base/package-paths.js';
import { MAX_FILE_MB, MEGABYTE } from '../../base/text-file.js';
import type { ExtensionPart } from '../../domain/extension.js';
import type { Sandbox } from '../../domain/sandbox.js';
import { sdkVariables } from '../../runtime/gateway/sdk-variables.js';
import { PORTABLE_ISOLATION } from '../../runtime/sandbox/isolations.js';
import { withSandbox } from '../../runtime/sandbox/sandbox.js';
import { BUNDLE_FILE } from './bundle.js';

export const DEFAULT_TIMEOUT_MS = 60_000;
const MOST_ERROR_CHARACTERS = 1500;

/** Gives the extension host standard output as descriptor 3, and sends what the extension prints to standard error. */
const REDIRECT = 'exec "$@" 3>&1 1>&2';

/** Placeholders, since a module may create an SDK's client as it is imported, and that needs a key. */
const NO_MODEL_VARIABLES = sdkVariables({ url: 'http://only-agents-call-models.invalid', token: 'none' }, [
  'anthropic',
  'openai',
  'gemini',
]);

/** One call of a program of the user's own. */
export interface ProgramCall {
  /** What an error calls it, such as `the grader "node grade.js"`. */
  name: string;
  /** The folder that it starts in a copy of. */
  folder: string;
  input: unknown;
  timeoutMs: number;
  /** Its variables, beyond those that every sandbox sets. By default it has no real key. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

async function outputOf(sandbox: Sandbox, argv: string[], call: ProgramCall): Promise<string> {
  const { name, input, timeoutMs, env = NO_MODEL_VARIABLES, signal } = call;
  const timeout = AbortSignal.timeout(timeoutMs);
  const flood = new AbortController();
  const chunks: Buffer[] = [];
  let bytes = 0;

  const { exitCode, stderr } = await sandbox.run({
    argv,
    // Version managers find their toolchains through the user's home.
    env: { HOME: homeOf(process.env), ...env },
    stdin: JSON.stringify(input),
    signal: AbortSignal.any(known([signal, timeout, flood.signal])),
    onStdout(chunk) {
      bytes += chunk.length;
      if (bytes > MAX_FILE_MB.document * MEGABYTE) flood.abort();
      else chunks.push(chunk);
    },
  });

  signal?.throwIfAborted();
  if (flood.signal.aborted) throw new InputError(`${name} printed more than ${MAX_FILE_MB.document} MB.`);
  if (exitCode === 0) return Buffer.concat(chunks).toString('utf8');
  if (timeout.aborted) throw new InputError(`${name} did not finish in ${timeoutMs / 1000} s.`);

  // Without the temporary folder, a stack trace names the user's own files.
  const folder = new RegExp(`(file://)?${escapeRegExp(sandbox.inside.workspace)}/`, 'g');
  const said = stderr.replace(folder, '').trim().slice(-MOST_ERROR_CHARACTERS);
  if (said.startsWith('spawn ')) {
    const advice = 'Check that it is installed and executable, and that each word is an entry of the list';
    throw new InputError(`${name} could not be started (${said}). ${advice}.`);
  }
  throw new InputError(`${name} failed:\n${said || `It exited with code ${String(exitCode)}.`}`);
}

/**
 * Runs a program with JSON on its standard input, and gives the JSON that it prints.
 * It has the user's rights, and is ended with all that it started when its time is up.
 */
export async function callProgram(argv: string[], call: ProgramCall): Promise<unknown> {
  const options = { isolation: PORTABLE_ISOLATION, snapshot: call.folder, network: 'host' as const };
  const printed = await withSandbox(options, (sandbox) => outputOf(sandbox, argv, call));

  const result = parseJson(printed);
  if (result !== undefined) return result;

  const shown = JSON.stringify(printed.trim().slice(0, 200));
  throw new InputError(
    `${call.name} printed ${shown}. Print one JSON value, and send anything else to standard error.`,
  );
}

/** The command that calls one entry of the extension whose bundle is in `folder`. With no entry, it describes the module. */
export function extensionCommand(
  folder: string,
  ...entry: [part: ExtensionPart, name: string] | []
): string[] {
  const host = ['node', '--enable-source-maps', programPath('extension-host')];
  return ['sh', '-c', REDIRECT, 'sh', ...host, join(folder, BUNDLE_FILE), ...entry];
}
