import { messageOf } from '../../base/input-error.js';
import { AnswerText } from '../../sources/matching/answer-text.js';
import { matchFacts } from '../../sources/matching/checklist.js';
import { isSamePath, normalPath } from '../../sources/matching/paths.js';
import type { Fact, Matcher } from '../../sources/matching/question-key.js';
import type { Question } from '../../sources/questions/set-schema.js';
import type { FileTree } from './file-tree.js';
import { error, warning, type Finding } from './finding.js';
import { requiredFacts } from './required-facts.js';

/** The line of `a.js:12`, `a.js:12-20`, `a.js:12:5` or `a.js#L12`. */
const FIRST_LINE = /(?::|#L)(\d+)(?:[-:]L?\d+)?$/;

/**
 * Whether the evidence must contain the matcher's value. Patterns and lists of alternatives describe an answer's
 * wording, which the evidence need not share.
 */
function isLiteral(match: Matcher): boolean {
  return match.type === 'any-of' ? match.value.length === 1 : match.type !== 'regex' && match.type !== 'near';
}

function hasFolder(tree: FileTree, path: string): boolean {
  const prefix = path.endsWith('/') ? path : `${path}/`;
  return tree.paths.some((file) => file.startsWith(prefix));
}

function namesFile({ match }: Fact, tree: FileTree): boolean {
  if (match.type !== 'path') return false;

  const wanted = normalPath(match.value);
  return tree.has(wanted) || hasFolder(tree, wanted) || tree.paths.some((path) => isSamePath(path, wanted));
}

function* checkPlace(entry: string, tree: FileTree): Generator<Finding> {
  const path = normalPath(entry);
  if (!tree.has(path) && !hasFolder(tree, path)) {
    yield error(
      `its evidence ${path} is not in the sandbox. Correct the path, commit the file, or stop excluding it.`,
    );
    return;
  }

  const line = Number(FIRST_LINE.exec(entry)?.[1] ?? 1);
  const lines = tree.text(path).replace(/\n$/, '').split('\n').length;
  if (line > lines) yield error(`its evidence ${entry} is past the file's last line, ${lines}. Correct it.`);
}

function* checkFacts(facts: Fact[], paths: string[], tree: FileTree): Generator<Finding> {
  const evidence = new AnswerText(paths.map((path) => `${path}\n${tree.text(path)}`).join('\n'));
  const held = matchFacts(facts, evidence);

  for (const { id, match } of facts.filter((fact) => !held[fact.id] && !namesFile(fact, tree))) {
    if (!paths.some((path) => tree.has(path)) && match.type !== 'path') continue;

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
    return [...checkFacts(requiredFacts(question), [...new Set(entries.map(normalPath))], tree)];
  } catch (cause) {
    return [error(messageOf(cause))];
  }
}
