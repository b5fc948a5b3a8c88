import { listOf } from '../../base/input-error.js';
import { known } from '../../base/lists.js';
import { counted } from '../../base/wording.js';
import { UNGRADED, type Grade, type Grader, type Judge } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';
import { changesIn, linesChanged, type Change } from '../../runtime/sandbox/patch-changes.js';
import { listFolder } from '../../runtime/sandbox/subject-files.js';
import type { WorkCheck } from './check/agent-work.js';
import { taskKeySchema, type TaskKey } from './key.js';
import { patchText } from './patch-text.js';
import { judgeWork, type Judgement } from './rubrics/judge.js';
import type { Preset } from './rubrics/preset.js';

const MOST_FILES_NAMED = 10;
const MOST_TESTS_NAMED = 10;

const UNSTEADY = 'The check both passed and failed on this patch. Two runs of three gave this result.';

const outputOf = ({ summary, output }: WorkCheck) => `${output}\n\n[${summary}]`.trim();

function setAsideNotes({ setAside }: WorkCheck): string[] {
  if (setAside.length === 0) return [];
  const more = setAside.length > MOST_FILES_NAMED ? [`${setAside.length - MOST_FILES_NAMED} more`] : [];
  const files = listOf([...setAside.slice(0, MOST_FILES_NAMED), ...more]);
  return [`The check ran without the agent's changes to tests and test settings in ${files}.`];
}

/** The grade that needs no judge. It has no score when only the judge can give one. */
function gradeByRunning(key: TaskKey, found: WorkCheck | null): Grade {
  if (!found) return UNGRADED;

  const grade = {
    ...UNGRADED,
    grade_detail: found.summary,
    check_output: outputOf(found),
    ...(found.tests && { tests: found.tests }),
    notes: [...setAsideNotes(found), ...(found.isUnsteady ? [UNSTEADY] : [])],
  };
  if (found.ending !== 'passed') return { ...grade, score: 0, passed: false, verdict: 'FAIL' };
  return key.check ? { ...grade, score: 1, passed: true, verdict: 'PASS' } : grade;
}

export function sizeOf(changes: Change[], { solutionLines }: Item): Grade['metrics'] {
  const lines = linesChanged(changes);
  return {
    files_changed: changes.length,
    lines_changed: lines,
    ...(solutionLines && { footprint: lines / solutionLines }),
  };
}

function describeJudgement({ preset, weightedScore, rubrics }: Judgement): string {
  const verdicts = rubrics.map(({ name, verdict, findings }) => {
    const isUnfounded = findings.some((finding) => finding.verdict !== 'FAIL' && !finding.evidenceFound);
    return `${name} ${verdict}${isUnfounded ? ' for lack of evidence' : ''}`;
  });
  return `${preset} scores ${weightedScore.toFixed(2)} (${verdicts.join(', ')})`;
}

function withJudgement(grade: Grade, judgement: Judgement): Grade {
  const { weightedScore, samples } = judgement;
  const verdict = grade.passed === false ? 'FAIL' : judgement.verdict;

  return {
    ...grade,
    score: grade.score ?? weightedScore,
    passed: grade.passed ?? verdict !== 'FAIL',
    verdict,
    grade_detail: [grade.grade_detail, describeJudgement(judgement)].filter(Boolean).join('; '),
    metrics: { ...grade.metrics, weighted_score: weightedScore },
    judge_score: weightedScore,
    judge_verdicts: judgement,
    ...(samples.length > 1 && { judge_samples: samples }),
  };
}

/** The grade for an empty patch. With no evidence to cite every rubric would fail, so the judge is not called. */
function withNothingToJudge(grade: Grade): Grade {
  const grade_detail = ['the agent changed nothing', grade.grade_detail].filter(Boolean).join('; ');
  const metrics = { ...grade.metrics, weighted_score: 0 };
  return { ...grade, score: 0, passed: false, verdict: 'FAIL', grade_detail, metrics };
}

async function judged(
  grade: Grade,
  judge: Judge,
  preset: Preset,
  item: Item,
  changes: Change[],
): Promise<Grade> {
  if (changes.length === 0) return withNothingToJudge(grade);

  const { text, isCut } = patchText(changes);
  const work = { patch: text, checkOutput: grade.check_output ?? null };
  const judgement = await judgeWork(judge, preset, item.prompt, work);
  if (!judgement) return { ...grade, judge_pending: true };

  const cut = isCut ? ['The judge saw only part of the longest files in the patch.'] : [];
  return withJudgement({ ...grade, notes: [...(grade.notes ?? []), ...cut] }, judgement);
}

/** What a key asks of the tests that failed before. */
export function describeFixed(tests: string[]): string[] {
  const more = tests.length - MOST_TESTS_NAMED;
  const named = tests.slice(0, MOST_TESTS_NAMED).map((name) => `The test "${name}" passes`);
  return more > 0 ? [...named, `So do ${counted(more, 'more test')} that failed before`] : named;
}

export const taskGrader: Grader = {
  version: 3,

  judging(item) {
    const { check, preset } = taskKeySchema.parse(item.key);
    if (!preset) return 'never';
    return check ? 'optional' : 'required';
  },

  runsProgram: () => true,

  expects(item) {
    const { check, preset } = taskKeySchema.parse(item.key);
    const fixed = check?.failToPass ?? [];

    return known([
      ...describeFixed(fixed),
      check && fixed.length === 0 ? `The check passes: ${check.command}` : null,
      preset && `The judge accepts the patch, by the rubrics of ${preset.name}`,
    ]).map((text) => ({ text }));
  },

  reuseVerdicts(grade, earlier) {
    // The judge read the check's output, so its verdict falls when a check that failed now passes.
    const isOverturned = earlier.score === 0 && earlier.judge_score !== 0 && grade.passed !== false;
    if (!grade.judge_pending || !earlier.judge_verdicts || isOverturned) return grade;
    return withJudgement({ ...grade, judge_pending: false }, earlier.judge_verdicts as Judgement);
  },

  async expectedFiles(item, tree) {
    const id = taskKeySchema.parse(item.key).check?.solution.tree;
    return id ? (await listFolder(await tree(id))).map(({ path }) => path) : [];
  },

  async solve(item, sandbox, tree) {
    const { check } = taskKeySchema.parse(item.key);
    if (check) await (await import('./check/solution.js')).laySolution(sandbox, check, tree);
  },

  async grade({ item, patch }, { judge, workspace, signal }) {
    if (!patch || !workspace)
      throw new Error(`The task "${item.id}" is graded on a patch, and there is none.`);

    const key = taskKeySchema.parse(item.key);
    const changes = changesIn(patch);
    const { checkAgentWork } = await import('./check/agent-work.js');
    const found = await checkAgentWork(key, changes, { workspace, seconds: key.seconds, signal });
    const grade = { ...gradeByRunning(key, found), metrics: sizeOf(changes, item) };

    if (key.preset && judge) return judged(grade, judge, key.preset, item, changes);
    return { ...grade, judge_pending: grade.score === null };
  },
};
