import type * as z from 'zod';
import { parseJson } from '../../../base/json.js';
import { LineSplitter } from './lines.js';
import { MAX_ANSWER_BYTES, ParsedOutput, type Reader } from './reading.js';

/** Room for the largest answer after JSON has escaped it. */
const MAX_LINE_BYTES = 3 * MAX_ANSWER_BYTES;

/** Reads one JSON event from each line. Lines that `schema` does not describe are passed over. */
export function eventReader<Event>(
  schema: z.ZodType<Event>,
  apply: (event: Event, reading: ParsedOutput) => void,
): Reader {
  const reading = new ParsedOutput();
  const splitter = new LineSplitter(MAX_LINE_BYTES);

  function read(lines: string[]): void {
    for (const line of lines) {
      const event = schema.safeParse(parseJson(line));
      if (event.success) apply(event.data, reading);
    }
    reading.overflowed = splitter.overflowed;
  }

  return {
    reading,
    push: (chunk) => read(splitter.push(chunk)),
    end: () => read(splitter.end()),
  };
}

/** Takes the whole output as the answer, which is complete if the program exits with 0. */
export function textReader(): Reader {
  const reading = new ParsedOutput();
  const chunks: Buffer[] = [];
  let length = 0;

  return {
    reading,
    push(chunk) {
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
