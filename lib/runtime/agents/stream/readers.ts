import type * as z from 'zod';
import { parseJson } from '../../../base/json.js';
import { LineSplitter } from './lines.js';
import { MAX_ANSWER_BYTES, MAX_STREAM_MB, ParsedOutput, type Reader } from './reading.js';

/** Room for the largest answer after JSON has escaped it. */
const MAX_LINE_BYTES = 3 * MAX_ANSWER_BYTES;
const KEPT_LOG_BYTES = 1024 * 1024;
const MAX_STREAM_BYTES = MAX_STREAM_MB * 1024 * 1024;

/** Reads one JSON event from each line. Lines that `schema` does not describe are passed over. */
export function eventReader<Event>(
  schema: z.ZodType<Event>,
  apply: (event: Event, reading: ParsedOutput) => void,
): Reader {
  const reading = new ParsedOutput();
  const splitter = new LineSplitter(MAX_LINE_BYTES);
  let length = 0;

  function read(lines: string[]): void {
    for (const line of lines) {
      const event = schema.safeParse(parseJson(line));
      if (event.success) apply(event.data, reading);
    }
    reading.overflowed = splitter.overflowed || length > MAX_STREAM_BYTES;
  }

  return {
    reading,
    push(chunk) {
      length += chunk.length;
      read(length > MAX_STREAM_BYTES ? [] : splitter.push(chunk));
    },
    end: () => read(splitter.end()),
  };
}

/**
 * Takes the whole output as the answer, which is complete if the program exits with 0. The output of an agent that is
 * graded on its patch is only a log, which may be of any length, so only its start is kept.
 */
export function textReader(produces: 'answer' | 'patch' = 'answer'): Reader {
  const reading = new ParsedOutput();
  const chunks: Buffer[] = [];
  let length = 0;

  return {
    reading,
    push(chunk) {
      if (produces === 'patch' && length > KEPT_LOG_BYTES) return;

      length += chunk.length;
      reading.overflowed = length > MAX_ANSWER_BYTES;
      if (!reading.overflowed) chunks.push(chunk);
    },
    end(exitCode) {
      reading.answer = Buffer.concat(chunks).toString('utf8');
      reading.finished = exitCode === 0;
    },
  };
}
