import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-paths.js';

export const FOLDER = packagePath('.cache', 'real-model');
/** Each has its own prefix, since they bring different builds of one library. */
export const LLAMA = join(FOLDER, 'llama.cpp');
export const OLLAMA = join(FOLDER, 'ollama');
export const LITELLM = join(FOLDER, 'litellm');
export const OLLAMA_MODELS = join(FOLDER, 'ollama-models');

/** Hugging Face's SmolLM2. Only the larger is trained to call tools. */
export const MODELS = {
  'smollm2-360m': {
    repo: 'HuggingFaceTB/SmolLM2-360M-Instruct',
    revision: 'a10cc1512eabd3dde888204e902eca88bddb4951',
  },
  'smollm2-1.7b': {
    repo: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
    revision: '31b70e2e869a7173562077fd711b654946d38674',
  },
};
export type ModelName = keyof typeof MODELS;

export const weightsOf = (model: string) => join(FOLDER, `${model}.gguf`);
