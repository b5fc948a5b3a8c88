import type * as z from 'zod';
import type { Judge } from '../../domain/grading.js';

/** Puts a prompt to the judge, and gives a verdict that fits the schema. */
export type AskJudge = <Verdict>(prompt: string, schema: z.ZodType<Verdict>) => Promise<Verdict>;

class NoVerdict extends Error {}

/**
 * Calls `takeSample` once for each of the judge's samples. It gives null when any verdict is missing,
 * since a score from fewer verdicts would not be comparable with the other cells' scores.
 */
export async function sampleJudge<Sample>(
  judge: Judge,
  takeSample: (ask: AskJudge) => Promise<Sample>,
): Promise<Sample[] | null> {
  const ask: AskJudge = async (prompt, schema) => {
    const verdict = await judge.ask(prompt, schema);
    if (verdict === null) throw new NoVerdict();
    return verdict;
  };

  const samples: Sample[] = [];
  try {
    while (samples.length < judge.samples) samples.push(await takeSample(ask));
  } catch (error) {
    if (error instanceof NoVerdict) return null;
    throw error;
  }
  return samples;
}
