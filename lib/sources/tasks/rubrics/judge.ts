import * as z from 'zod';
import { sha256 } from '../../../base/hash.js';
import type { Judge } from '../../../domain/grading.js';
import { sampleJudge } from '../../judge/sampling.js';
import { evidenceFinder, type Work } from './evidence.js';
import type { Preset } from './preset.js';
import { rubricPrompt } from './prompt.js';
import { levelSchema, scoreRubrics, worstOf, type RatedRubric, type RubricScore } from './score.js';

const findingSchema = z.object({
  criterion: z.string(),
  evidence: z.string(),
  reasoning: z.string(),
  verdict: levelSchema,
});

type RubricFinding = z.infer<typeof findingSchema> & { evidenceFound: boolean };

export interface JudgedRubric extends RatedRubric {
  findings: RubricFinding[];
}

export interface Judgement extends RubricScore {
  preset: string;
  rubrics: JudgedRubric[];
  /** The weighted score of each sample alone. */
  samples: number[];
  /** The hash of each text that evidence was looked for in. */
  manifest: { patch: string; checkOutput: string | null };
}

function replySchema(preset: Preset) {
  const names = preset.rubrics.map(({ name }) => name);
  const rubrics = z.array(z.object({ name: z.enum(names), findings: z.array(findingSchema).min(1) }));

  return z.object({
    rubrics: rubrics
      .length(names.length)
      .refine(
        (given) => new Set(given.map(({ name }) => name)).size === names.length,
        'give each rubric exactly once',
      ),
  });
}
type RubricReply = z.infer<ReturnType<typeof replySchema>>;

function judgedRubrics(
  preset: Preset,
  replies: RubricReply[],
  occurs: (quote: string) => boolean,
): JudgedRubric[] {
  return preset.rubrics.map(({ name, weight, hardFailAt }) => {
    const findings = replies
      .flatMap(({ rubrics }) => rubrics.find((rubric) => rubric.name === name)?.findings ?? [])
      .map((finding) => ({ ...finding, evidenceFound: occurs(finding.evidence) }));

    const verdict = worstOf(findings.map((finding) => (finding.evidenceFound ? finding.verdict : 'FAIL')));
    return { name, weight, hardFailAt, verdict, findings };
  });
}

/**
 * Has the judge grade the work against a preset's rubrics. Returns null when any sample is missing: a rubric takes
 * the worst verdict of all samples, so fewer samples would be more lenient.
 */
export async function judgeWork(
  judge: Judge,
  preset: Preset,
  task: string,
  work: Work,
): Promise<Judgement | null> {
  const prompt = rubricPrompt(preset, task, work);
  const replies = await sampleJudge(judge, (ask) => ask(prompt, replySchema(preset)));
  if (!replies) return null;

  const occurs = evidenceFinder(work);
  const rubrics = judgedRubrics(preset, replies, occurs);
  return {
    preset: preset.name,
    ...scoreRubrics(rubrics),
    rubrics,
    samples: replies.map((reply) => scoreRubrics(judgedRubrics(preset, [reply], occurs)).weightedScore),
    manifest: {
      patch: sha256(work.patch),
      checkOutput: work.checkOutput === null ? null : sha256(work.checkOutput),
    },
  };
}
