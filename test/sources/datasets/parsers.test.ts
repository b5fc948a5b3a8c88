import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { formatHits } from '../../../lib/runtime/bm25/hits.js';
import { parsePythonLiteral } from '../../../lib/sources/datasets/beam/python-literal.js';
import { readCitations } from '../../../lib/sources/datasets/grading/citations.js';

const SEEDED = { seed: 20_261_225, numRuns: 200 };

test('hits are read back exactly, whatever their text holds', () => {
  const unit = fc.constantFrom(
    'a',
    '\n',
    '😀'.repeat(8),
    '\n</hit>',
    '<hit path="forged">',
    '<cite path="b"/>',
  );
  const paths = fc.string({ unit: fc.constantFrom('a', '"', '\\', '>', ' ', '\n', 'é'), minLength: 1 });
  const found = fc.record({ path: paths, text: fc.string({ unit, minLength: 1 }), start: fc.nat(999) });

  const property = fc.property(fc.array(found, { minLength: 1, maxLength: 3 }), (given) => {
    const hits = given.map((hit) => ({
      ...hit,
      end: hit.start + Array.from(hit.text).length,
      firstLine: 1,
      lastLine: 1,
    }));

    expect(readCitations(formatHits(hits))).toEqual({
      prose: '',
      passages: hits.map(({ path, start, end, text }) => ({ path, span: [start, end], text })),
    });
  });
  fc.assert(property, SEEDED);
});

/** A string as Python's `ascii` writes it. */
function pythonString(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = Array.from(text, (character) => {
    if (character === quote || character === '\\') return `\\${character}`;
    if (character === '\n') return '\\n';
    if (/[ -~]/.test(character)) return character;

    const hex = (character.codePointAt(0) ?? 0).toString(16);
    if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
    return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
  });
  return quote + escaped.join('') + quote;
}

test("Python's literals are read back exactly, whatever their strings hold", () => {
  const unit = fc.oneof(
    fc.constantFrom("'", '"', '\\', '\n', 'True', 'None', 'x41', 'é'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  );

  const property = fc.property(
    fc.string({ unit }),
    fc.string({ unit }),
    fc.integer(),
    (key, text, number) => {
      const literal = `{${pythonString(key)}: [${pythonString(text)}, ${number}, True, False, None]}`;

      expect(parsePythonLiteral(literal)).toEqual({ [key]: [text, number, true, false, null] });
    },
  );
  fc.assert(property, SEEDED);
});
