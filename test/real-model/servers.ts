import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import getPort from 'get-port';
import { FOLDER, LITELLM, LLAMA, OLLAMA, OLLAMA_MODELS, weightsOf, type ModelName } from './places.js';

const START_TIMEOUT_MS = 180_000;
const HOME = join(FOLDER, 'home');

export interface Server {
  /** With no `/v1`. */
  url: string;
  stop(): Promise<unknown>;
}

/** Starts a server on loopback, with a home of its own and none of the host's variables. */
async function start(
  argv: string[],
  env: Record<string, string>,
  port: number,
  healthPath: string,
): Promise<Server> {
  const [program = '', ...args] = argv;
  mkdirSync(HOME, { recursive: true });
  const child = execa(program, args, {
    cwd: HOME,
    env: { PATH: '/usr/bin:/bin', HOME, ...env },
    extendEnv: false,
    all: true,
    reject: false,
  });

  const url = `http://127.0.0.1:${port}`;
  const stop = () => (child.kill(), child);
  const deadline = Date.now() + START_TIMEOUT_MS;

  while (child.exitCode === null && Date.now() < deadline) {
    if ((await fetch(url + healthPath).catch(() => null))?.ok) return { url, stop };
    await sleep(200);
  }
  throw new Error(`${program} did not start:\n${(await stop()).all.slice(-2000)}`);
}

export interface Counts {
  /** The tokens of prompts that it worked through, and did not take from its cache. */
  input: number;
  output: number;
}

export async function startLlama(model: ModelName, key: string, ...flags: string[]) {
  const port = await getPort({ host: '127.0.0.1' });
  const argv = [
    ...[join(LLAMA, 'bin', 'llama-server'), '--model', weightsOf(model), '--alias', model],
    ...['--host', '127.0.0.1', '--port', String(port), '--api-key', key],
    ...['--ctx-size', '8192', '--parallel', '1', '--temp', '0', '--metrics', '--offline', ...flags],
  ];
  const server = await start(argv, {}, port, '/health');

  async function counts(): Promise<Counts> {
    const response = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${key}` } });
    const text = await response.text();
    const total = (name: string) => Number(new RegExp(`^llamacpp:${name}_total (\\S+)`, 'm').exec(text)?.[1]);
    return { input: total('prompt_tokens'), output: total('tokens_predicted') };
  }

  /** The server's own count of the tokens of whatever `work` asks of it. */
  async function counting(work: () => Promise<unknown>): Promise<Counts> {
    const before = await counts();
    await work();
    const after = await counts();
    return { input: after.input - before.input, output: after.output - before.output };
  }
  return { ...server, counting };
}

export async function startLiteLlm(configFile: string, env: Record<string, string>): Promise<Server> {
  const port = await getPort({ host: '127.0.0.1' });
  const argv = [
    join(LITELLM, 'bin', 'litellm'),
    '--config',
    configFile,
    '--host',
    '127.0.0.1',
    '--port',
    String(port),
  ];
  const quiet = {
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: 'True',
    LITELLM_TELEMETRY: 'False',
  };
  return start(argv, { ...quiet, ...env }, port, '/health/liveliness');
}

export async function startOllama(): Promise<Server> {
  const port = await getPort({ host: '127.0.0.1' });
  const env = { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_MODELS, OLLAMA_NO_CLOUD: '1' };
  return start([join(OLLAMA, 'bin', 'ollama'), 'serve'], env, port, '/api/version');
}
