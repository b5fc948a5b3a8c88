import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { definitionOf } from '../../../lib/runtime/agents/kinds/table.js';
import { LineSplitter } from '../../../lib/runtime/agents/stream/lines.js';
import type { ParsedOutput } from '../../../lib/runtime/agents/stream/reading.js';

function read(kind: string, ...events: unknown[]): ParsedOutput {
  const reader = definitionOf(kind).reader();
  reader.push(Buffer.from(events.map((event) => JSON.stringify(event)).join('\n')));
  reader.end(0);
  return reader.reading;
}

function chunksOf(bytes: Buffer, cuts: number[]): Buffer[] {
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b)];
  return edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
}

/** The events with which each kind of agent gives `text` as its answer. */
const ANSWERING: Record<string, (text: string) => object[]> = {
  claude: (result) => [{ type: 'result', subtype: 'success', is_error: false, result }],
  codex: (text) => [
    { type: 'item.completed', item: { type: 'agent_message', text } },
    { type: 'turn.completed' },
  ],
  copilot: (content) => [
    { type: 'assistant.message', data: { content } },
    { type: 'result', exitCode: 0 },
  ],
  gemini: (content) => [
    { type: 'message', role: 'assistant', content },
    { type: 'result', status: 'success' },
  ],
  opencode: (text) => [
    { type: 'text', part: { text } },
    { type: 'step_finish', part: { reason: 'stop' } },
  ],
  api: (text) => [{ type: 'text', text }, { type: 'end' }],
};

function split(bytes: Buffer, cuts: number[], splitter: LineSplitter): string[] {
  const lines = chunksOf(bytes, cuts).flatMap((chunk) => splitter.push(chunk));
  return [...lines, ...splitter.end()];
}

describe("an agent's output", () => {
  const unit = fc.oneof(
    fc.constantFrom('\u2028', '\u2029', '\r', '\u0085', '😀'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const line = fc.string({ unit, minLength: 1 }).map((text) => `.${text.replaceAll('\n', '')}`);

  test('gives the same lines wherever its chunks are cut, and drops only those over the limit', () => {
    const property = fc.property(
      fc.array(line),
      fc.array(fc.nat()),
      fc.integer({ min: 1, max: 80 }),
      (lines, cuts, limit) => {
        const splitter = new LineSplitter(limit);
        const kept = lines.filter((text) => Buffer.byteLength(text) <= limit);

        expect(split(Buffer.from(lines.join('\n')), cuts, splitter)).toEqual(kept);
        expect(splitter.overflowed).toBe(kept.length < lines.length);
      },
    );
    fc.assert(property, { seed: 20_261_225, numRuns: 500 });
  });

  test.each(Object.entries(ANSWERING))(
    'gives the exact answer of %s, whatever else it prints',
    (kind, eventsFor) => {
      const noise = fc.array(fc.oneof(line, fc.json({ maxDepth: 2 })), { maxLength: 3 });
      const property = fc.property(line, noise, fc.array(fc.nat()), (text, others, cuts) => {
        const answer = `${text}\n${text}`;
        const lines = eventsFor(answer).flatMap((event) => [...others, JSON.stringify(event)]);
        const reader = definitionOf(kind).reader();

        for (const chunk of chunksOf(Buffer.from([...lines, ...others].join('\n')), cuts)) reader.push(chunk);
        reader.end(0);
        expect(reader.reading).toMatchObject({ answer, finished: true, apiError: null });
      });
      fc.assert(property, { seed: 20_261_225, numRuns: 50 });
    },
  );

  test('may hold a line of several MB, among lines that are not events', () => {
    const result = 'x\u2028'.repeat(2_000_000);
    const final = { type: 'result', subtype: 'success', is_error: false, result };

    expect(read('claude', 'a warning', null, { type: 'new' }, final).answer === result).toBe(true);
  });
});

describe('claude', () => {
  const usage = { input_tokens: 100, output_tokens: 1 };
  const piece = (text: string) => ({
    type: 'assistant',
    message: { id: 'm', usage, content: [{ type: 'text', text }] },
  });
  const tokens = { inputTokens: 100, outputTokens: 20, cacheReadInputTokens: 7, cacheCreationInputTokens: 3 };
  const result = {
    type: 'result',
    subtype: 'success',
    is_error: false,
    result: 'b',
    modelUsage: { main: tokens },
  };

  test('is billed by its closing total, not once for each line of a reply', () => {
    expect(read('claude', piece('a'), piece('b'), result).usage).toEqual({
      input: 100,
      cacheRead: 7,
      cacheWrite: 3,
      output: 20,
    });
  });

  test('has unknown usage and is unfinished when its stream breaks', () => {
    expect(read('claude', piece('a'))).toMatchObject({ usage: null, finished: false });
  });

  test('does not answer with the text of an error that it calls a success', () => {
    const failed = { ...result, is_error: true, result: 'API Error: 500' };

    expect(read('claude', piece('a'), failed)).toMatchObject({ answer: null, apiError: 'API Error: 500' });
  });

  test.each([{ subtype: 'error_max_turns' }, { stop_reason: 'max_tokens' }])(
    'has no answer after %o',
    (ending) => {
      expect(read('claude', piece('a'), { ...result, ...ending })).toMatchObject({
        answer: null,
        unanswered: expect.any(String),
      });
    },
  );
});

describe('codex', () => {
  const said = { type: 'item.completed', item: { type: 'agent_message', text: 'Found.' } };
  const usage = { input_tokens: 28_794, cached_input_tokens: 23_040, output_tokens: 9 };

  test('is judged by its final event after reconnecting, with cached tokens taken out of the input', () => {
    const reading = read('codex', { type: 'error', message: 'Reconnecting' }, said, {
      type: 'turn.completed',
      usage,
    });

    expect(reading).toMatchObject({
      answer: 'Found.',
      apiError: null,
      usage: { input: 5754, cacheRead: 23_040 },
    });
  });

  test('has unknown usage when its final event gives none', () => {
    expect(read('codex', said, { type: 'turn.completed' })).toMatchObject({ finished: true, usage: null });
  });
});

describe('opencode', () => {
  const tokens = { input: 1, output: 2, reasoning: 3, cache: { read: 4, write: 5 } };
  const step = (text: string, reason: string, part: object = { tokens }) => [
    { type: 'step_start' },
    { type: 'text', part: { text } },
    { type: 'step_finish', part: { reason, ...part } },
  ];

  test.each(['tool-calls', 'length'])('has not answered when its last step ends on %s', (reason) => {
    const { finished, answer } = read('opencode', ...step('Looking.', reason));

    expect(finished && answer !== null).toBe(false);
  });

  test('recovers from an error, and has unknown usage when any step lacks it', () => {
    const error = { type: 'error', error: { name: 'APIError' } };
    const reading = read('opencode', ...step('a', 'unknown', {}), error, ...step('b', 'stop'));

    expect(reading).toMatchObject({ answer: 'b', apiError: null, usage: null, turns: 2 });
  });
});

test('copilot is judged by its result after an error', () => {
  const error = { type: 'session.error', data: { message: 'Retrying' } };
  const said = { type: 'assistant.message', data: { content: 'Found.' } };

  expect(read('copilot', error, said, { type: 'result', exitCode: 0 })).toMatchObject({
    answer: 'Found.',
    apiError: null,
  });
});

test('gemini answers with the pieces after its last tool call, and with nothing when it ends on one', () => {
  const piece = (content: string) => ({ type: 'message', role: 'assistant', content });
  const call = { type: 'tool_use', tool_id: '1', tool_name: 'glob', parameters: {} };
  const result = { type: 'result', status: 'success' };

  expect(read('gemini', piece('Looking.'), call, piece('Fou'), piece('nd.'), result).answer).toBe('Found.');
  expect(read('gemini', piece('Looking.'), call, result).answer).toBeNull();
});
