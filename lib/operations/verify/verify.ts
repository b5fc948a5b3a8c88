import { zip } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import { resolveCommit } from '../../base/repository.js';
import { displayPath } from '../../base/text-file.js';
import { shortListOf } from '../../base/wording.js';
import { REPOSITORY_SUBJECT, type Item, type LoadedItems } from '../../domain/item.js';
import { resolveArms } from '../../engine/planner/arms.js';
import { SetupReader } from '../../engine/planner/setup/reader.js';
import { prepareSnapshots } from '../../engine/planner/snapshots.js';
import { chooseHostIsolation } from '../../runtime/sandbox/choose-isolation.js';
import { hiddenPaths } from '../../runtime/sandbox/exclusions.js';
import { normalPath } from '../../sources/matching/paths.js';
import { questionGrader } from '../../sources/questions/grader.js';
import { itemsOfSet } from '../../sources/questions/load.js';
import { readSet } from '../../sources/questions/read-set.js';
import { keyOf, type Question } from '../../sources/questions/set-schema.js';
import type { Project } from '../../storage/project/project.js';
import { backendFindings } from './backend-rules.js';
import { committedTree } from './committed-tree.js';
import { evidenceFindings } from './evidence-rules.js';
import { error, warning, type Finding } from './finding.js';
import { keyFindings, programFindings } from './key-rules.js';

export interface VerifyOptions {
  set?: string;
  commit?: string;
  /** False leaves the backends unstarted. */
  backends?: boolean;
}

export interface Verification {
  schema_version: 1;
  set: string;
  file: string;
  questions: number;
  findings: (Finding & { line?: number })[];
}

interface Job {
  project: Project;
  loaded: LoadedItems;
  questions: Question[];
  options: VerifyOptions;
}

function eachQuestion(questions: Question[], check: (question: Question) => Finding[]): Finding[] {
  return questions.flatMap((question) =>
    check(question).map((finding) => ({ ...finding, item: question.id })),
  );
}

async function checkKeys(project: Project, questions: Question[], items: Item[]): Promise<Finding[]> {
  const byProgram = new Map<Question, Finding[]>();

  for (const [question, item] of zip(questions, items)) {
    if (questionGrader.runsProgram?.(item))
      byProgram.set(question, await programFindings(project, question, item));
  }
  return eachQuestion(questions, (question) => byProgram.get(question) ?? keyFindings(question));
}

function unchecked(questions: Question[]): Finding[] {
  const lacking = (what: string, lacks: (question: Question) => boolean) => {
    const ids = questions.filter(lacks).map(({ id }) => id);
    return ids.length > 0 ? [warning(`There is no ${what} to check for ${shortListOf(ids)}.`)] : [];
  };

  return [
    ...lacking(
      'evidence',
      (question) => keyOf(question).type !== 'abstain' && !question.provenance?.evidence?.length,
    ),
    ...lacking('right example', ({ examples }) => !examples?.right?.length),
  ];
}

/** Builds each arm's snapshot as a run would, which scans it for leaks, and then checks its backends' instructions. */
async function* checkArms(
  { project, loaded, questions, options }: Job,
  commit: string,
): AsyncGenerator<Finding> {
  const isolation = await chooseHostIsolation(project);
  const arms = await new SetupReader(project, loaded.keyPaths).giveTo(
    resolveArms(project, undefined, undefined),
    commit,
  );
  const { prepared, warnings } = await prepareSnapshots({ project, loaded, commit }, arms);
  yield* warnings.map(warning);

  const started = new Set<string>();
  const where = {
    storage: project,
    root: project.root,
    hidden: hiddenPaths(project, loaded.keyPaths),
    isolation,
  };

  for (const { arm, snapshots } of prepared) {
    if (snapshots.unreachable.length > 0) {
      yield warning(`Arm "${arm.id}" cannot reach the evidence of ${shortListOf(snapshots.unreachable)}.`);
    }

    const snapshot = snapshots.subjects[REPOSITORY_SUBJECT]?.indexed;
    for (const [id, backend] of Object.entries(arm.backends)) {
      if (!snapshot || backend.live || started.has(id) || options.backends === false) continue;
      started.add(id);
      yield* await backendFindings({ ...where, id, backend, snapshot }, questions);
    }
  }
}

async function* checkCommit(job: Job): AsyncGenerator<Finding> {
  const { project, loaded, questions, options } = job;
  const commit = await resolveCommit(project.root, options.commit ?? 'HEAD', options.commit && '--commit');
  const tree = await committedTree(project, commit, loaded.keyPaths);
  yield* eachQuestion(questions, (question) => evidenceFindings(question, tree));

  // Missing evidence was reported above. Drop it here, or it would be reported again for every arm.
  const items = loaded.items.map((item) => ({
    ...item,
    evidence: item.evidence.filter((entry) => tree.has(normalPath(entry))),
  }));
  yield* checkArms({ ...job, loaded: { ...loaded, items } }, commit);
}

/** Checks a set against the rules for authors. It calls no model. */
export async function verifySet(project: Project, options: VerifyOptions): Promise<Verification> {
  const set = await readSet(project, options.set);
  const { questions } = set;
  const loaded = await itemsOfSet(project, set);
  const findings = await checkKeys(project, questions, loaded.items);

  try {
    for await (const finding of checkCommit({ project, loaded, questions, options })) findings.push(finding);
  } catch (cause) {
    // Whatever would refuse a run, such as a leak, is one more finding.
    if (!(cause instanceof InputError)) throw cause;
    findings.push(error(cause.message));
  }

  return {
    schema_version: 1,
    set: loaded.source.name,
    file: displayPath(set.path),
    questions: questions.length,
    findings: [...findings, ...unchecked(questions)].map((finding) =>
      finding.item === undefined ? finding : { ...finding, line: set.lineOf(finding.item) },
    ),
  };
}
