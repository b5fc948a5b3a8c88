import { AnswerText } from '../../grading/answer-text.js';
import { isRequired, matchFacts } from '../../grading/checklist.js';
import { isSamePath, normalPath } from '../../grading/paths.js';
import type { Fact, Matcher, QuestionKey } from '../../grading/question-key.js';
import { messageOf } from '../../spec/input-error.js';
import type { FileTree } from '../file-tree.js';
import { keyOf, type Question } from '../set-schema.js';
import { error, warning, type Finding } from './finding.js';

/** Whole-answer truths as facts, so that one check serves every grader that has something to look for. */
function factsOf(key: QuestionKey): Fact[] {
  const each = (match: (truth: string) => Matcher) => key.gt.map((id) => ({ id, match: match(id) }));

  switch (key.type) {
    case 'checklist':
      return key.checklist.filter(isRequired);
    case 'path':
    case 'set':
      return each((value) => ({ type: 'path', value }));
    case 'contains':
      return each((value) => ({ type: 'all-of', value: [value] }));
    case 'regex':
      return each((value) => ({ type: 'regex', value }));
    default:
      return [];
  }
}

/** A pattern or a choice of words describes the answer's wording, which the source need not share. */
function isLiteral(match: Matcher): boolean {
  return match.type === 'any-of' ? match.value.length === 1 : match.type !== 'regex' && match.type !== 'near';
}

function namesFile({ match }: Fact, tree: FileTree): boolean {
  if (match.type !== 'path') return false;

  const wanted = normalPath(match.value).replace(/\/$/, '');
  return (
    tree.has(wanted) || tree.paths.some((path) => isSamePath(path, wanted) || path.startsWith(`${wanted}/`))
  );
}

function* checkPlace(entry: string, tree: FileTree): Generator<Finding> {
  const path = normalPath(entry);
  if (!tree.has(path)) {
    yield error(
      `its evidence ${path} is not in the sandbox. Correct the path, commit the file, or stop excluding it.`,
    );
    return;
  }

  const line = Number(/:(\d+)(?:-\d+)?$/.exec(entry)?.[1] ?? 1);
  const lines = tree.text(path).replace(/\n$/, '').split('\n').length;
  if (line > lines) yield error(`its evidence ${entry} is past the file's last line, ${lines}. Correct it.`);
}

function* checkFacts(facts: Fact[], paths: string[], tree: FileTree): Generator<Finding> {
  const evidence = new AnswerText(paths.map((path) => `${path}\n${tree.text(path)}`).join('\n'));
  const held = matchFacts(facts, evidence);

  for (const { id, match } of facts.filter((fact) => !held[fact.id] && !namesFile(fact, tree))) {
    if (paths.length === 0 && match.type !== 'path') continue;

    yield isLiteral(match)
      ? error(
          `"${id}" wants ${JSON.stringify(match.value)}, which its evidence does not hold. Correct one of them.`,
        )
      : warning(`its evidence does not match fact "${id}". Check that the fact is still true.`);
  }
}

/** Checks that a question's evidence exists and holds its required facts. */
export function evidenceFindings(question: Question, tree: FileTree): Finding[] {
  const entries = question.provenance?.evidence ?? [];
  const findings = entries.flatMap((entry) => [...checkPlace(entry, tree)]);
  if (findings.length > 0) return findings;

  try {
    return [...checkFacts(factsOf(keyOf(question)), [...new Set(entries.map(normalPath))], tree)];
  } catch (cause) {
    return [error(messageOf(cause))];
  }
}
