import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parseJsonDocument } from '../../../lib/base/document.js';
import { InputError } from '../../../lib/base/input-error.js';
import { expandVariables } from '../../../lib/base/variables.js';
import { cellId, cellPrefixOf, parseCellId } from '../../../lib/domain/cell-id.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { scratchFolder } from '../../support/scratch.js';

const open = (content: string | Buffer, name = 'config.json') =>
  openProject({ repo: scratchFolder({ [`assay/${name}`]: content }) });

describe('a configuration', () => {
  const plain = '{\n"defaults": { "reps": 2 },\n"arms": { "é": { "allowedTools": ["Read"] } }\n}\n';

  it.each([
    ['with a byte-order mark', `\uFEFF${plain}`, 'config.json'],
    ['as UTF-16', Buffer.from(`\uFEFF${plain}`, 'utf16le'), 'config.json'],
    ['as big-endian UTF-16', Buffer.from(`\uFEFF${plain}`, 'utf16le').swap16(), 'config.json'],
    ['with CRLF', plain.replaceAll('\n', '\r\n'), 'config.json'],
    [
      'with comments and trailing commas',
      `// Mine\n${plain.replace('2 }', '2, "_why": ["a"], }')}`,
      'config.json',
    ],
    ['as YAML', 'defaults:\n  reps: 2\narms:\n  é:\n    allowedTools: [Read]\n', 'config.yaml'],
  ])('reads the same %s', async (_how, content, name) => {
    expect((await open(content, name)).config).toEqual((await open(plain)).config);
  });

  it('keeps variables whose names begin with "_", and drops the comments among them', async () => {
    const kept = { _JAVA_OPTIONS: '-Xmx1g -Xss4m' };
    const given = { ...kept, _comment: 'Why', _envNote: 'Why', _reason: 'Why', _WHY: ['Two', 'lines'] };
    const written = {
      arms: { env: { _reason: 'An arm may have this name.' }, _old: {} },
      agents: { mine: { kind: 'command', env: given } },
      backends: { hosted: { mcp: { url: 'http://127.0.0.1', headers: given } } },
    };
    const { arms, agents, backends } = (await open(JSON.stringify(written))).config;

    expect([agents.mine?.env, backends.hosted?.mcp.headers]).toEqual([kept, {}]);
    expect(arms).toEqual({ env: {} });
  });

  it.each([
    [
      '{\n"arms": {\n"a": {\n"alowedTools": []}}}',
      /config\.json:4 {2}arm "a": unknown key "alowedTools"\.\nDid you mean "allowedTools"\?/,
    ],
    ['{\n"defaults": {\n"reps": "3"}}', /config\.json:3 {2}defaults\.reps: expected number, but found "3"/],
    ['{"sandbox": {"isolation": "namespaces"}}', /Did you mean "namespace"\?/],
    ['{\n"arms": {\n"a": {},\n"a": {}}}', /config\.json:4 {2}the key "a" appears twice/],
    ['{\n"arms": {\n"a" {}}}', /config\.json:3 {2}this is not valid JSON: colon expected/],
    ['{"version": 2}', /Upgrade Assay/],
    ['{"backends": {"b": {"mcp": {}}}}', /backend "b", mcp: give either "url" or "command"/],
    ['{"arms": {"a": {"preflight": [{"type": "ping"}]}}}', /unknown preflight type/],
    ['['.repeat(100_000), /nest deeper than 100/],
  ])('names the place and the fix of mistake %#', async (content, message) => {
    await expect(open(content)).rejects.toThrow(message);
  });

  it.each([
    ['config.json', '```json\n{}\n```', /config\.json:1 .*code fence/],
    ['config.yaml', '```yaml\nreference: grep\n```', /config\.yaml:1 .*code fence/],
    ['config.json', '{\n\u00A0\u00A0"reference": "grep"}', /config\.json:2 .*no-break space/],
    ['config.yaml', 'version:\u00A01\nreference: grep', /config\.yaml:1 .*no-break space/],
    ['config.yaml', 'agents: { a: { kind: command, env: { PORT: 80 } } }', /found 80\. Put it in quotes/],
    ['config.json', '{"defaults": {"reps": "3"}}', /found "3"\. Remove the quotes/],
  ])('names what pasting or quoting did to %s (%#)', async (name, content, message) => {
    await expect(open(content, name)).rejects.toThrow(message);
  });
});

it('parses any text as JSON does, or refuses it with an InputError', () => {
  const text = fc.oneof(fc.json(), fc.string({ unit: fc.constantFrom(...'{}[]",:/*\n a1\\'.split('')) }));

  const property = fc.property(text, (content) => {
    fc.pre(!content.includes('"_'));
    let value: unknown;
    try {
      ({ value } = parseJsonDocument(content, 'file'));
    } catch (error) {
      return error instanceof InputError;
    }
    return /\/|,\s*[\]}]/.test(content) || JSON.stringify(value) === JSON.stringify(JSON.parse(content));
  });
  expect(fc.check(property, { seed: 1, numRuns: 2000 }).counterexample).toBeNull();
});

it('expands variables, with the default for an empty one', () => {
  const value = { url: 'http://${HOST}:${PORT:-80}/${EMPTY:-mcp}', cost: '$5 and $HOST' };

  expect(expandVariables(value, { HOST: 'a"b', EMPTY: '' })).toEqual({
    url: 'http://a"b:80/mcp',
    cost: '$5 and $HOST',
  });
  expect(() => expandVariables(value, {})).toThrow(/the variable HOST is not set/);
});

it('gives any names a cell id that is safe in a path and leads back to them', () => {
  const name = fc.string({ unit: 'grapheme', minLength: 1 });
  const identity = fc.record({ item: name, arm: name, agent: name, model: name, rep: fc.nat() });

  const property = fc.property(identity, (each) => {
    expect(cellId(each)).toMatch(/^([\w.%-]+~){4}\d+$/);
    expect(parseCellId(cellId(each))).toEqual({ ...each });
  });
  fc.assert(property, { seed: 1 });
});

it.each(['my task~gr', 'my%20task~gr'])('"%s" begins the id of a cell of the item "my task"', (text) => {
  expect(cellId({ item: 'my task', arm: 'grep', agent: 'api', model: 'm', rep: 1 })).toMatch(
    cellPrefixOf(text),
  );
});
