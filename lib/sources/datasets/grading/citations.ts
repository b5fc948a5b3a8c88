import * as z from 'zod';
import { parseJson } from '../../../base/json.js';
import type { Submission } from '../../../domain/grading.js';
import { shortened } from '../../questions/judge.js';

/** A part of a corpus's file, or the whole file when it has no span. */
export interface Passage {
  path: string;
  /** Half-open, in code points. */
  span: [start: number, end: number] | null;
  text: string | null;
}

export interface CitedAnswer {
  /** The answer without its citations. */
  prose: string;
  /** In the order given. */
  passages: Passage[];
}

const OPENING_TAG = /<(hit|cite)((?:\s+\w+="(?:[^"\\\n]|\\.)*")+)\s*\/?>/g;
const ATTRIBUTE = /(\w+)=("(?:[^"\\]|\\.)*")/g;
/** A leading `./` or absolute workspace path, which is stripped because a system may cite files by their full paths. */
const CORPUS_ROOT = /^(?:\.|\/(?:.*\/)?workspace)\//;
const CLOSING_HIT = '\n</hit>';

function passageOf(path: string, start: unknown, end: unknown, text: string | null): Passage {
  const isSpan = typeof start === 'number' && typeof end === 'number' && start >= 0 && end > start;
  return { path: path.normalize('NFC').replace(CORPUS_ROOT, ''), span: isSpan ? [start, end] : null, text };
}

/**
 * The index at which a hit's text ends, or -1. The text may itself contain `</hit>`, so a closing tag at the stated
 * length is preferred to the first one.
 */
function endOfHit(source: string, from: number, length: number): number {
  // `length` counts code points, and some of those take two UTF-16 code units.
  let end = from;
  for (let points = 0; points < length && end < source.length; points++) {
    end += (source.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
  }

  return source.startsWith(CLOSING_HIT, end) ? end : source.indexOf(CLOSING_HIT, from);
}

function readTags(source: string): CitedAnswer {
  const tags = new RegExp(OPENING_TAG);
  const passages: Passage[] = [];
  let prose = '';
  let position = 0;

  for (let tag = tags.exec(source); tag; tag = tags.exec(source)) {
    const pairs = [...(tag[2] ?? '').matchAll(ATTRIBUTE)];
    const { path, chars } = Object.fromEntries(
      pairs.map(([, name = '', json = '']) => [name, parseJson(json)]),
    );
    if (typeof path !== 'string') continue;

    const [start = 0, end = 0] = (/^(\d+)-(\d+)$/.exec(String(chars)) ?? []).slice(1).map(Number);
    const textStart = tags.lastIndex + 1;
    const textEnd =
      tag[1] === 'hit' && !tag[0].endsWith('/>') ? endOfHit(source, textStart, end - start) : -1;
    if (textEnd !== -1) tags.lastIndex = textEnd + CLOSING_HIT.length;

    passages.push(passageOf(path, start, end, textEnd === -1 ? null : source.slice(textStart, textEnd)));
    prose += source.slice(position, tag.index);
    position = tags.lastIndex;
  }
  return { prose: (prose + source.slice(position)).trim(), passages };
}

const jsonPassageSchema = z
  .object({
    path: z.string().optional(),
    file_path: z.string().optional(),
    span: z.array(z.number()).optional(),
    start: z.number().optional(),
    end: z.number().optional(),
    text: z.string().optional(),
  })
  .transform(({ path, file_path: filePath, span, start, end, text }) =>
    passageOf(path ?? filePath ?? '', span?.[0] ?? start, span?.[1] ?? end, text ?? null),
  )
  .refine(({ path }) => path !== '');

const jsonAnswerSchema = z.union([
  z
    .array(jsonPassageSchema)
    .min(1)
    .transform((passages) => ({ prose: '', passages })),
  z
    .object({ answer: z.string().default(''), citations: z.array(jsonPassageSchema) })
    .transform(({ answer, citations }) => ({ prose: answer, passages: citations })),
]);

/** Reads `<hit>` and `<cite>` tags, or an answer that is JSON with `citations`, or a JSON list of passages. */
export function readCitations(text: string): CitedAnswer {
  return jsonAnswerSchema.safeParse(parseJson(text)).data ?? readTags(text);
}

/** The answer as a judge reads it: without citations, and shortened if it is very long. */
export function proseOf(answer: string): string {
  return shortened(readCitations(answer).prose);
}

function toolOutputs({ transcript }: Submission): string[] {
  return transcript.flatMap((step) => (step.type === 'tool' && step.status === 'ok' ? [step.output] : []));
}

/** The passages that an answer rests on: those it cites, or else those that its searches returned. */
export function passagesOf(submission: Submission): Passage[] {
  const cited = readCitations(submission.answer).passages;
  const passages =
    cited.length > 0 ? cited : toolOutputs(submission).flatMap((output) => readCitations(output).passages);
  return [
    ...new Map(passages.map((passage) => [JSON.stringify([passage.path, passage.span]), passage])).values(),
  ];
}

/** The context that the agent retrieved: its passages' text, or else its tool outputs. Null if there is neither. */
export function contextOf(submission: Submission): string | null {
  const texts = passagesOf(submission).flatMap(({ text }) => text ?? []);
  const parts = texts.length > 0 ? texts : toolOutputs(submission);
  return parts.length > 0 ? parts.join('\n') : null;
}
