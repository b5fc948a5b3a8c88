import { attempt, memoize } from 'es-toolkit';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { objectOf, type JsonObject } from '../../base/json.js';

const FRONT_MATTER = /^---\r?\n([^]*?)\r?\n---[ \t]*(?:\r?\n|$)/;
const LONGEST_CACHED = 4096;

/** Agents accept a description with an unquoted colon, which YAML does not. */
function lineByLine(block: string): JsonObject {
  return Object.fromEntries(
    [...block.matchAll(/^([\w-]+):[ \t]*(.*?)\r?$/gm)].map(([, key = '', value]) => [key, value]),
  );
}

function parseBlock(block: string): JsonObject {
  const [error, value] = attempt((): unknown => parseYaml(block, { logLevel: 'error' }));
  return error ? lineByLine(block) : objectOf(value);
}

/** An ablation reads each file once for every arm. */
const parseOnce = memoize(parseBlock);

/** The fields and the body of a skill, command, subagent or rule. */
export function splitFrontMatter(path: string, text: string): { fields: JsonObject; body: string } {
  if (path.endsWith('.toml')) return { fields: attempt(() => parseToml(text))[1] ?? {}, body: text };

  const [whole = '', block = ''] = FRONT_MATTER.exec(text) ?? [];
  const fields = block.length > LONGEST_CACHED ? parseBlock(block) : parseOnce(block);
  return { fields, body: text.slice(whole.length) };
}
