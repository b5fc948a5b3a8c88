/** A model writes a change's request as its author might have before the work, and reviews it. */
import * as z from 'zod';
import { abridge, fenced } from '../../../base/wording.js';
import type { CappedModel } from '../../../sources/judge/capped-model.js';
import { around, quoteRows } from '../code/lines.js';
import type { PastChange } from './changes.js';
import type { Edits, FileEdit } from './edits.js';
import { demandsSection } from './prompt.js';

const LONGEST_PART = 24_000;
const CONTEXT_LINES = 8;
const MOST_DRAFTS = 2;

const requestSchema = z.object({ title: z.string().min(1), request: z.string().min(1) });
const reviewSchema = z.object({ unstated: z.array(z.string()), gives_fix_away: z.boolean() });

const WRITE =
  'Below is a finished change to a project. Write the request that its author might have written before the work, as in an issue. ' +
  'State every behaviour, name and message that the tests check. Do not say how to do it, do not quote the solution, and do not mention the tests.';
const REVIEW =
  'A programmer gets the request below and the project as it was, and is graded by the tests below, which they cannot see. ' +
  'List in "unstated" what the tests demand that they could learn from neither. Set "gives_fix_away" if the request says how to write the solution.';

export interface Material {
  change: PastChange;
  edits: Edits;
  demands: string[];
  solution: string[];
}

function changedParts(edits: FileEdit[]): string {
  const parts = edits.map(({ path, after, touched }) => {
    const rows = touched.flatMap((row) => around(row, CONTEXT_LINES));
    return `${path}\n${quoteRows(path, after, rows)}`;
  });
  return abridge(parts.join('\n\n'), LONGEST_PART);
}

/** Null when no draft passes the scan and the review, or the cap is reached. */
export async function writePrompt(
  model: CappedModel,
  { change, edits, demands, solution }: Material,
): Promise<string | null> {
  const tests = `# The tests\n\n${changedParts(edits.tests)}`;
  const work = `# The solution\n\n${changedParts(edits.sources)}`;
  const brief = [WRITE, `# Its message\n\n${fenced(`${change.subject}\n\n${change.body}`)}`, tests, work];

  for (let drafts = 0; drafts < MOST_DRAFTS; drafts++) {
    const draft = await model.ask(brief.join('\n\n'), requestSchema);
    if (!draft) return null;

    const prompt = [
      `# Task: ${draft.title.replace(/\s+/g, ' ')}`,
      draft.request.trim(),
      ...demandsSection(demands),
    ].join('\n\n');
    const quoted = solution.filter((line) => prompt.includes(line) && !tests.includes(line));
    const review =
      quoted.length > 0
        ? { unstated: [], gives_fix_away: true }
        : await model.ask(
            [REVIEW, `# The request\n\n${fenced(prompt)}`, tests, work].join('\n\n'),
            reviewSchema,
          );
    if (!review) return null;

    const faults = [
      ...review.unstated.map((what) => `It did not say: ${what}`),
      ...(review.gives_fix_away ? ['It gave the fix away.'] : []),
    ];
    if (faults.length === 0) return prompt;
    brief.push(`# Your last draft\n\n${fenced(prompt)}\n\n${faults.join('\n')}`);
  }
  return null;
}
