import type { Api } from '../../../domain/model.js';
import type { Codec } from '../codec.js';
import * as anthropic from './anthropic/index.js';
import * as gemini from './gemini/index.js';
import * as openaiChat from './openai-chat/index.js';
import * as openaiResponses from './openai-responses/index.js';

export const CODECS: Record<Api, Codec> = {
  anthropic,
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  gemini,
};

export const APIS = Object.keys(CODECS) as Api[];
