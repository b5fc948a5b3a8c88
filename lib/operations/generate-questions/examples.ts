/** The answers that a key is tried on before its question is kept. They stay in the set, for `assay verify`. */
import { maxBy } from 'es-toolkit';
import { known } from '../../base/lists.js';
import { normalPath } from '../../sources/matching/paths.js';
import type { Draft, DraftKey } from './draft.js';

export interface Examples {
  right: string[];
  wrong: string[];
}

const FILE_NAME = /^\S+\.[a-z]\w*$/i;

const code = (text: string) => `\`${text}\``;
const listed = (members: string[]) => members.join(', ');

/** A near miss: a longer name that begins as `name` does. */
function longer(name: string): string {
  if (FILE_NAME.test(name)) return name.replace(/(?=\.\w+$)/, '_old');
  return `${name}${name.includes('-') ? '-' : '_'}extra`;
}

function ofNumber({ truth: [number = ''] }: DraftKey): Examples {
  const written = number.replaceAll('_', '');
  const other = String(Number(written) * 2 + 3);

  return {
    right: [number, `It is ${written}.`],
    wrong: [
      `${written}7`,
      String(-Number(written)),
      written.includes('.') ? `1${written.replace('-', '')}` : `${written}.5`,
      `It is ${other}, not ${written}.`,
    ],
  };
}

function ofValue({ truth: [value = ''], rivals }: DraftKey): Examples {
  const other = rivals[0] ?? longer(value);

  return {
    right: [value, `It is ${code(value)}.`],
    wrong: [
      code(longer(value)),
      `${code(other)}, rather than ${code(value)}`,
      `It is not ${code(value)}.`,
      ...rivals.slice(0, 1),
    ],
  };
}

function ofText({ truth: [text = ''], rivals }: DraftKey): Examples {
  const words = text.split(/\s+/);
  const longest = maxBy(words, (word) => word.length);

  return {
    right: [text, `The entry is: "${text}"`],
    wrong: [
      words.map((word) => (word === longest ? 'unrelated' : word)).join(' '),
      words.slice(0, words.length / 2).join(' '),
      `The entry is not "${text}".`,
      ...rivals.slice(0, 1),
    ],
  };
}

function ofList({ truth, rivals }: DraftKey): Examples {
  const [first = '', ...rest] = truth;
  const extra = rivals[0] ?? longer(first);
  const bullets = truth.map((member) => `- ${code(member)}`);

  return {
    right: [listed(truth), `They are:\n${bullets.toReversed().join('\n')}`],
    wrong: known([
      listed([...truth, extra]),
      listed([extra, ...rest]),
      rest.length > 0 ? listed(rest) : null,
    ]),
  };
}

function ofChain({ truth, rivals }: DraftKey): Examples {
  const arrows = (files: string[]) => files.join(' -> ');
  const extra = rivals[0] ?? longer(truth[0] ?? '');

  return {
    right: [arrows(truth), truth.map((file, index) => `${index + 1}. ${code(file)}`).join('\n')],
    wrong: [truth.toReversed(), truth.toSpliced(1, 0, extra), truth.toSpliced(1, 1)].map(arrows),
  };
}

const EXAMPLES: Record<DraftKey['type'], (key: DraftKey) => Examples> = {
  number: ofNumber,
  value: ofValue,
  text: ofText,
  list: ofList,
  chain: ofChain,
};

/** Right answers, the barest first, and the near misses of this key. */
export function examplesOf({ key, evidence }: Draft): Examples {
  const { right, wrong } = EXAMPLES[key.type](key);
  const files = [...new Set(evidence.map(normalPath))];
  return { right, wrong: [...wrong, `I could not determine this. I looked at ${listed(files)}.`] };
}
