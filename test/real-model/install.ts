/** Installs llama.cpp, Ollama, LiteLLM and the models that are its arguments into .cache/real-model. */
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findConda, installFromCondaForge } from '../../lib/base/tool-cache.js';
import { download } from '../../lib/sources/datasets/files/download.js';
import { FOLDER, LITELLM, LLAMA, MODELS, OLLAMA, weightsOf } from './places.js';
import { startOllama } from './servers.js';

const CONDA_PACKAGES = { [LLAMA]: 'llama.cpp=9222=cpu*', [OLLAMA]: 'ollama=0.24.0=cpu*' };
const LITELLM_PACKAGE = 'litellm[proxy]==1.108.22';
const MODEL_FILES = [
  ...['config.json', 'generation_config.json', 'model.safetensors'],
  ...['tokenizer.json', 'tokenizer_config.json', 'special_tokens_map.json'],
];

const run = (program: string, ...args: string[]) => execa(program, args, { stdio: 'inherit' });

/** A folder that an interrupted install left is made again. */
async function once(folder: string, install: () => Promise<unknown>): Promise<void> {
  const stamp = join(folder, '.complete');
  if (existsSync(stamp)) return;

  rmSync(folder, { recursive: true, force: true });
  await install();
  writeFileSync(stamp, '');
}

function installProgram(prefix: string, spec: string) {
  const conda = findConda();
  if (!conda) throw new Error('The real-model tests need micromamba, mamba or conda on PATH.');

  return installFromCondaForge(conda, spec, prefix);
}

async function installLiteLlm() {
  await run('python3', '-m', 'venv', LITELLM);
  await run(join(LITELLM, 'bin', 'pip'), 'install', '--quiet', '--no-compile', LITELLM_PACKAGE);
}

/** The model has no GGUF of its own. Ollama's importer makes one, which llama.cpp reads too. */
async function installModel(name: string, { repo, revision }: { repo: string; revision: string }) {
  const folder = join(FOLDER, name);
  for (const file of MODEL_FILES) {
    const url = `https://huggingface.co/${repo}/resolve/${revision}/${file}`;
    await download({ url, headers: {}, file: join(folder, file), sha256: null }, () => undefined);
  }
  writeFileSync(join(folder, 'Modelfile'), 'FROM .\n');

  const server = await startOllama();
  const ollama = (...args: string[]) =>
    execa(join(OLLAMA, 'bin', 'ollama'), args, {
      cwd: folder,
      env: { OLLAMA_HOST: server.url, HOME: folder },
    });

  try {
    await ollama('create', name, '--quantize', 'q8_0');
    const { stdout } = await ollama('show', name, '--modelfile');
    linkSync(/^FROM (\/.*)$/m.exec(stdout)?.[1] ?? '', weightsOf(name));
  } finally {
    await server.stop();
  }
  rmSync(folder, { recursive: true });
}

async function installModels(names: string[]) {
  for (const [prefix, spec] of Object.entries(CONDA_PACKAGES))
    await once(prefix, () => installProgram(prefix, spec));
  for (const [name, source] of Object.entries(MODELS)) {
    if (names.includes(name) && !existsSync(weightsOf(name))) await installModel(name, source);
  }
}

mkdirSync(FOLDER, { recursive: true });
await Promise.all([once(LITELLM, installLiteLlm), installModels(process.argv.slice(2))]);
