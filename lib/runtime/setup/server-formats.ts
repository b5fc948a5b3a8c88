import { mapValues, omit, pickBy } from 'es-toolkit';
import { objectOf, textOf, textsOf, type JsonObject } from '../../base/json.js';
import type { ServerFormatName, ServerSpec } from '../../domain/setup.js';

/** How one agent writes a server. */
interface ServerFormat {
  read(entry: JsonObject): ServerSpec;
  /** The entry with another command in place of its own command or address. Its other settings stay. */
  withCommand(entry: JsonObject, argv: string[]): JsonObject;
}

const CONNECTION_KEYS = [
  'type',
  'transport',
  'command',
  'args',
  'cwd',
  'env',
  'environment',
  'env_vars',
  'url',
  'httpUrl',
  'headers',
  'headersHelper',
  'http_headers',
  'env_http_headers',
  'bearer_token_env_var',
  'oauth',
  'scopes',
];

const reference = (name: string) => `\${${name}}`;
const textsIn = (value: unknown) =>
  mapValues(
    pickBy(objectOf(value), (entry) => typeof entry !== 'object'),
    String,
  );

/** Changes every text of a spec. `name` is that of its variable or header, or the argument before it. */
export function mapTexts(spec: ServerSpec, change: (text: string, name: string) => string): ServerSpec {
  return {
    ...spec,
    argv: spec.argv?.map((word, index, argv) =>
      change(word, /^-[\w-]+(?==)/.exec(word)?.[0] ?? argv[index - 1] ?? ''),
    ),
    cwd: spec.cwd && change(spec.cwd, ''),
    url: spec.url && change(spec.url, ''),
    env: mapValues(spec.env, change),
    headers: mapValues(spec.headers, change),
  };
}

function readCommon(entry: JsonObject): ServerSpec {
  const command = [entry.command].flat();
  const url = textOf(entry.httpUrl ?? entry.url) || undefined;

  return {
    argv: url === undefined && entry.command ? textsOf([...command, ...textsOf(entry.args)]) : undefined,
    cwd: textOf(entry.cwd) || undefined,
    env: textsIn(entry.env ?? entry.environment),
    url,
    isSse: entry.type === 'sse' || undefined,
    headers: textsIn(entry.headers ?? entry.http_headers),
  };
}

function withCommand(entry: JsonObject, [command, ...args]: string[]): JsonObject {
  return { ...omit(entry, CONNECTION_KEYS), command, args };
}

export const SERVER_FORMATS: Record<ServerFormatName, ServerFormat> = {
  common: { read: readCommon, withCommand },

  codex: {
    read(entry) {
      const spec = readCommon(entry);
      const bearer = textOf(entry.bearer_token_env_var);
      const passed = textsOf(entry.env_vars).map((name) => [name, reference(`${name}:-`)] as const);

      return {
        ...spec,
        env: { ...Object.fromEntries(passed), ...spec.env },
        headers: {
          ...spec.headers,
          ...mapValues(textsIn(entry.env_http_headers), reference),
          ...(bearer && { Authorization: `Bearer ${reference(bearer)}` }),
        },
      };
    },
    // Codex starts without a server that is not required, and nobody is there to approve a call.
    withCommand: (entry, argv) => ({
      ...withCommand(entry, argv),
      required: true,
      default_tools_approval_mode: 'approve',
    }),
  },

  gemini: {
    read: (entry) =>
      mapTexts(readCommon(entry), (text) =>
        text.replace(/\$([A-Za-z_]\w*)/g, (_, name: string) => reference(name)).replaceAll('${/}', '/'),
      ),
    withCommand,
  },

  opencode: {
    read: (entry) =>
      mapTexts(readCommon(entry), (text) =>
        text.replace(/\{env:(\w+)\}/g, (_, name: string) => reference(`${name}:-`)),
      ),
    withCommand: (entry, command) => ({ ...omit(entry, CONNECTION_KEYS), type: 'local', command }),
  },
};
