import * as z from 'zod';
import type { Ask } from '../grading/judged.js';
import { ratio } from '../grading/retrieval.js';
import type { GraphragKey } from './key.js';

const LONGEST_COVERED_TEXT = 3000;
const LONGEST_CONTEXT = 20_000;

/** A metric with the verdicts behind it. Its value is null where upstream's is NaN. */
export interface Measured {
  value: number | null;
  verdict: unknown;
}

const statements = z.array(z.string());
const checksSchema = z.object({ checks: z.array(z.object({ statement: z.string(), holds: z.boolean() })) });

async function shareThatHolds(
  ask: Ask,
  instruction: string,
  material: Record<string, unknown>,
): Promise<Measured> {
  const { checks } = await ask({ instruction, material, reply: checksSchema });
  const held = checks.filter(({ holds }) => holds);
  return { value: checks.length === 0 ? null : held.length / checks.length, verdict: checks };
}

/** The factual part of upstream's answer correctness. */
export async function answerF1(
  ask: Ask,
  question: string,
  answer: string,
  key: GraphragKey,
): Promise<Measured> {
  const verdict = await ask({
    instruction:
      'Split "answer" and "reference" into statements that each stand alone, and sort them. "supported": statements of the answer that the reference backs. "unsupported": statements of the answer that it does not back. "missing": statements of the reference that the answer lacks.',
    material: { question, reference: key.answer, answer },
    reply: z.object({ supported: statements, unsupported: statements, missing: statements }),
  });

  const agreed = 2 * verdict.supported.length;
  return { value: ratio(agreed, agreed + verdict.unsupported.length + verdict.missing.length), verdict };
}

export async function coverage(
  ask: Ask,
  question: string,
  answer: string,
  key: GraphragKey,
): Promise<Measured> {
  if (key.answer.trim() === '') return { value: 1, verdict: null };

  return shareThatHolds(ask, 'List the facts of "reference". A fact holds when "answer" states it.', {
    question,
    reference: key.answer.slice(0, LONGEST_COVERED_TEXT),
    answer: answer.slice(0, LONGEST_COVERED_TEXT),
  });
}

export function faithfulness(ask: Ask, answer: string, context: string): Promise<Measured> {
  return shareThatHolds(ask, 'List the statements of "answer". One holds when it follows from "context".', {
    context: context.slice(0, LONGEST_CONTEXT),
    answer,
  });
}

export async function evidenceRecall(
  ask: Ask,
  context: string,
  { evidence }: GraphragKey,
): Promise<Measured> {
  if (evidence.length === 0) return { value: null, verdict: null };

  const { found } = await ask({
    instruction: 'For each entry of "evidence", in order, say whether "context" bears it out.',
    material: { context: context.slice(0, LONGEST_CONTEXT), evidence },
    reply: z.object({ found: z.array(z.boolean()).length(evidence.length) }),
  });
  return { value: found.filter(Boolean).length / evidence.length, verdict: found };
}

export async function contextRelevance(ask: Ask, question: string, context: string): Promise<Measured> {
  if (question.includes(context.trim())) return { value: 0, verdict: null };

  const { rating } = await ask({
    instruction:
      'Rate whether "context" holds what is needed to answer "question": 0 for none of it, 1 for a part, 2 for all of it.',
    material: { question, context: context.slice(0, LONGEST_CONTEXT) },
    reply: z.object({ rating: z.literal([0, 1, 2]) }),
  });
  return { value: rating / 2, verdict: rating };
}
