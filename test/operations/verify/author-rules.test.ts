import { expect, test } from '@jest/globals';
import { evidenceFindings } from '../../../lib/operations/verify/evidence-rules.js';
import { keyFindings } from '../../../lib/operations/verify/key-rules.js';
import { fact, question, treeOf } from '../../support/questions.js';

const tree = treeOf({ 'lib/retry.js': 'const MAX_TRIES = 5;\nexport { MAX_TRIES };\n', 'lib/other.js': '' });
const sound = {
  checklist: [fact('f1', 'symbol', 'MAX_TRIES'), fact('f2', 'path', 'lib/retry.js')],
  provenance: { evidence: ['lib/retry.js:2'] },
  examples: { right: ['MAX_TRIES in lib/retry.js'], wrong: ['MAX_TRIES in lib/other.js'] },
};

function findingsOf(fields: object): string[] {
  const checked = question(fields);
  const findings = [...keyFindings(checked), ...evidenceFindings(checked, tree)];
  return findings.map(({ level, message }) => `${level}: ${message}`);
}

test('a sound question has no finding', () => {
  expect(findingsOf(sound)).toEqual([]);
});

test.each(['lib/retry.js:2:80', 'lib/retry.js:1-2', 'lib/retry.js#L2'])(
  'the evidence %s is found',
  (entry) => {
    expect(findingsOf({ ...sound, provenance: { evidence: [entry] } })).toEqual([]);
  },
);

test('an abstain prompt may offer the words that abstain', () => {
  const prompt = 'Where is billing? Reply with the path, or state clearly that it does not exist.';
  expect(findingsOf({ cls: 'abstain', prompt, leak_terms: ['billing'] })).toEqual([]);
});

test.each([
  [{ examples: { right: ['MAX_TRIES'] } }, /^error: the key rejects the right example "MAX_TRIES" \(1\/2/],
  [{ examples: { wrong: ['MAX_TRIES is 9, in lib/retry.js'] } }, /^error: the key accepts the wrong example/],
  [{ checklist: [fact('f1', 'regex', '.*')] }, /^error: the key accepts the empty answer/],
  [{ prompt: 'Is MAX_TRIES in lib/retry.js?' }, /^error: the key accepts the question itself/],
  [{ prompt: 'Where is MAX_TRIES?' }, /^warning: the question itself satisfies fact "f1"/],
  [{ provenance: { evidence: ['lib/gone.js'] } }, /^error: its evidence lib\/gone\.js is not in the sandbox/],
  [{ provenance: { evidence: ['../lib/retry.js'] } }, /^error: .* is not in the sandbox/],
  [{ provenance: { evidence: ['lib/retry.js:3'] } }, /^error: .* past the file's last line, 2/],
  [{ provenance: { evidence: ['lib/retry.js:3:1'] } }, /^error: .* past the file's last line, 2/],
  [{ provenance: { evidence: ['lib/retry.js#L3'] } }, /^error: .* past the file's last line, 2/],
  [{ provenance: { evidence: ['lib/other.js'] } }, /^error: "f1" wants "MAX_TRIES"/],
  [{ grader: { type: 'path', gt: 'lib/moved.js' }, provenance: {} }, /^error: .*wants "lib\/moved\.js"/],
  [{ checklist: [fact('f1', 'any-of', ['five', 'half ten'])] }, /^warning: its evidence does not match/],
  [{ cls: 'abstain' }, /^warning: it has no "leak_terms"/],
])('%j is found', (fields, message) => {
  expect(findingsOf({ ...sound, ...fields })).toContainEqual(expect.stringMatching(message));
});
