import * as z from 'zod';
import { NO_VERDICT } from '../../domain/behaviour.js';
import { UNGRADED, type Grader } from '../../domain/grading.js';
import { judgeStatements, recordOf } from '../behaviours/statements.js';

const keySchema = z.array(z.string());

/** Scores a skill's case by the share of its statements that the judge finds true and can quote for. */
export const expectationsGrader: Grader = {
  judging: () => 'required',
  expects: ({ key }) => keySchema.parse(key).map((text) => ({ text })),

  async grade({ item, answer, patch, transcript }, { judge }) {
    const statements = keySchema.parse(item.key);
    const record = recordOf(transcript, answer, patch?.toString('utf8') ?? '');
    const findings = await judgeStatements(judge, statements, item.prompt, record);
    if (findings.some(({ note }) => note === NO_VERDICT)) return { ...UNGRADED, judge_pending: true };

    const verdicts = findings.map(({ holds, note }, index) => ({
      text: statements[index],
      passed: holds === true,
      evidence: note ?? null,
    }));
    const met = verdicts.filter(({ passed }) => passed).length;
    const score = met / statements.length;
    return {
      ...UNGRADED,
      score,
      passed: score === 1,
      grade_detail: `${met} of ${statements.length} expectations`,
      judge_score: score,
      judge_verdicts: verdicts,
    };
  },
};
