import type { Api } from '../../../../domain/model.js';
import type { BuiltinTool } from '../../grant.js';

/** What Assay's own agent programs are told, in a JSON file that their one argument names. */
export interface ProgramSettings {
  api: Api;
  baseUrl: string;
  key: string;
  model: string;
  maxOutputTokens: number;
  effort?: string;
  builtins: BuiltinTool[];
  /** The URL of each backend, by server name. */
  servers: Record<string, string>;
  instructions: boolean;
  /** A folder outside the workspace that the tools may also use. */
  answerFolder?: string;
  /** Where the conversation is saved between invocations. */
  conversationFile?: string;
}
