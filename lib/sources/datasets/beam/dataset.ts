import type { ItemValue } from '../../source.js';
import type { Corpus, Dataset, DatasetQuestion } from '../dataset.js';
import { listRequired } from '../files/data-files.js';
import { meanOfGroups, meanValue } from '../means.js';
import {
  PARQUET_FILE,
  PROBES_FILE,
  readFolder,
  readSplit,
  type BeamConversation,
  type BeamMessage,
} from './conversations.js';
import { beamGrader } from './grader.js';
import type { BeamKey } from './key.js';

const FULL_CONVERSATIONS = ['conv1', 'conv4', 'conv6', 'conv13', 'conv17'];
/** A marker that BEAM's chat generator left in messages, saying which part of its plan each one came from. */
const GENERATOR_MARK = / ?->-> ?\d+, ?(?:\d+|N\/A)/g;
/** Matches long runs of spaces, because one reply in the dataset contains 345,000 of them. */
const RUNAWAY_SPACES = / {80,}/g;

const messagePath = (id: number) => `message-${String(id).padStart(5, '0')}.txt`;

/** The ids in `source_chat_ids`, which may be a list, nested lists or an object of lists. */
function idsIn(value: unknown): number[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(idsIn);
  return /^\d+$/.test(String(value)) ? [Number(value)] : [];
}

function questionsOf({ id, probes }: BeamConversation): DatasetQuestion[] {
  return Object.entries(probes).flatMap(([ability, asked]) =>
    asked.map(({ question, rubric, source_chat_ids: sources }, index) => ({
      id: `${id}:${ability}:${index}`,
      cls: ability,
      prompt: question,
      corpus: id,
      document: id,
      key: { rubric } satisfies BeamKey,
      evidence: [...new Set(idsIn(sources))].map(messagePath),
      restricted: false,
    })),
  );
}

/** One file per message. Each is headed by its session's date, which upstream gives only on the first message. */
function corpusOf(sessions: readonly BeamMessage[][]): Corpus {
  const corpus: Corpus = new Map();

  sessions.forEach((messages, index) => {
    const date = messages.find((message) => message.time_anchor)?.time_anchor ?? 'undated';

    for (const { id, role, content } of messages) {
      const text = content.replace(GENERATOR_MARK, '').replace(RUNAWAY_SPACES, ' ');
      const earlier = corpus.get(messagePath(id)) ?? '';
      corpus.set(messagePath(id), `${earlier}Session ${index + 1}, ${date}, ${role}:\n${text}\n`);
    }
  });
  return corpus;
}

const meanOfAbility = (values: ItemValue[]) => meanOfGroups(values, ({ corpus }) => corpus, meanValue);

export const beam: Dataset = {
  name: 'beam',
  grader: beamGrader,
  notice:
    'BEAM, by Tavakoli and others (arXiv 2510.27246). Its code is under the MIT licence and its data under CC BY-SA 4.0. Traces hold parts of its chats, so they are under CC BY-SA 4.0 too.',
  upstream: [
    {
      host: 'huggingface',
      repo: 'Mohammadta/BEAM',
      revision: '3205395e897e7318c7b094ef4e6047b9b82dbb03',
      files: {
        'data/100K-00000-of-00001.parquet':
          'c0519be25907005ba873c927c50877471d550873039d96c041554d0075a78ace',
      },
    },
  ],

  async read({ files }) {
    const conversations = new Map<string, BeamConversation>();
    const anyLayout = new RegExp(`${PROBES_FILE.source}|${PARQUET_FILE.source}`);
    const example = 'chats/100K/<n>/probing_questions/probing_questions.json or data/100K-*.parquet';

    for (const path of await listRequired(files, anyLayout, example)) {
      const found = PARQUET_FILE.test(path) ? await readSplit(files, path) : [await readFolder(files, path)];
      for (const conversation of found) conversations.set(conversation.id, conversation);
    }
    return {
      questions: [...conversations.values()].flatMap(questionsOf),
      corpus: async (id) => corpusOf((await conversations.get(id)?.sessions()) ?? []),
    };
  },

  selectFull: (questions) => questions.filter(({ corpus }) => FULL_CONVERSATIONS.includes(corpus)),

  aggregate: {
    method: 'the mean within each conversation, then across conversations, then across abilities',
    of: (values) => meanOfGroups(values, ({ cls }) => cls, meanOfAbility),
  },
};
