import { git } from '../../../base/git.js';
import type { CappedModel } from '../../../sources/judge/capped-model.js';
import { mayHaveInlineTests } from '../../../sources/tasks/inline-tests.js';
import { splitCommit } from '../../../sources/tasks/split.js';
import { isTestFile, runnableTests } from '../../../sources/tasks/test-files.js';
import { isCode } from '../code/kinds.js';
import { holds, wordsOf, type Excerpt } from '../code/lines.js';
import type { Draft } from '../draft.js';
import { dropped, isBroken, type Dropped } from '../reasons.js';
import type { CheckFields } from '../runners/runner.js';
import { checksFor } from '../runners/table.js';
import { faultOfSolution, Trial, type Made, type Proved } from '../trial.js';
import { unlessSetupFails, type Workbench } from '../workbench.js';
import type { PastChange } from './changes.js';
import { demandsOf } from './demands.js';
import { addedCode, editsOf, isOnlyBenchmarks, type Edits } from './edits.js';
import { examplesOf } from './examples.js';
import { derivedPrompt, editedNames, givesAway, solutionLines } from './prompt.js';
import { writePrompt } from './writer.js';

const MOST_SOURCE_LINES = 600;
const MOST_SOURCE_FILES = 30;
const MOST_UNSHOWN_CASES = 15;
const LONGEST_SLUG = 40;

export const SHORT_HASH = 7;

export interface ChangeSettings extends CheckFields {
  bench: Workbench;
  writer?: CappedModel;
  /** Set when the user named the change. Its task is then kept even if its prompt needs editing. */
  named?: {
    fieldsFor(fixture: Edits['tree']): Promise<Draft['fields']>;
    fallback(tree: Edits['tree']): Promise<CheckFields[]>;
  };
}

export function slugOf({ subject, hash }: PastChange): string {
  const opening = subject.toLowerCase().slice(0, LONGEST_SLUG);
  return [...(opening.match(/[a-z0-9]+/g) ?? []), hash.slice(0, SHORT_HASH)].join('-');
}

function testFilesOf({ tests }: Edits): string[] {
  const withCases = tests.filter(({ cases }) => cases.length > 0).map(({ path }) => path);
  return withCases.length > 0 ? withCases : runnableTests(tests.map(({ path }) => path));
}

/** A part of a test file matters if the change edits it, or edits something that it names. */
function mattersTo(edits: Edits): (part: Excerpt) => boolean {
  const edited = editedNames(edits).filter((name) => !name.startsWith('__'));
  const isChanged = (part: Excerpt) =>
    edits.tests.some(({ path, touched }) => path === part.path && touched.some((row) => holds(part, row)));

  return (part) => {
    const words = wordsOf(part.text);
    return isChanged(part) || edited.some((name) => words.has(name));
  };
}

function unfitness(change: PastChange, { sources }: Edits): Dropped | null {
  if (/^revert\b/i.test(change.subject)) return dropped('revert');

  const code = sources.filter(({ path }) => isCode(path));
  return code.length > MOST_SOURCE_FILES || addedCode(code).length > MOST_SOURCE_LINES
    ? dropped('tooLarge')
    : null;
}

/** Tries each command until one proves the task. */
async function proved(trial: Trial, commands: CheckFields[]): Promise<Proved | Dropped> {
  let best = dropped('noRunner');

  for (const [index, command] of commands.entries()) {
    const solved = await trial.onSolution(command);
    const result = faultOfSolution(solved, command) ?? (await trial.prove(command, solved));
    if (result.result === 'proved' || result.why === 'hangs' || result.why === 'flaky') return result;
    if (index === 0 || (isBroken(best) && !isBroken(result))) best = result;
  }
  return best;
}

async function withPrompt(
  change: PastChange,
  edits: Edits,
  proof: Proved,
  settings: ChangeSettings,
): Promise<Made | Dropped> {
  const { bench, writer, named } = settings;
  const demands = await demandsOf(bench.project.root, change.parents[0] ?? '', edits);
  const solution = solutionLines(edits, demands);

  const written = writer && (await writePrompt(writer, { change, edits, demands, solution }));
  if (written) return { ...proof, fields: { prompt_by: writer.name, ...proof.fields }, body: written };

  const examples = examplesOf(edits.tests, proof.failToPass);
  const body = derivedPrompt(change, edits, demands, examples);
  if (!named && examples.unshown.length > MOST_UNSHOWN_CASES) return dropped('unstated');
  return !named && givesAway(body, solution) ? dropped('givenAway') : { ...proof, body };
}

/** Makes a proven task of a change, or says why it cannot be one. */
export async function taskOfChange(change: PastChange, settings: ChangeSettings): Promise<Made | Dropped> {
  const { bench, named } = settings;
  const { project } = bench;
  const [parent] = change.parents;
  if (parent === undefined) return dropped('root');

  const listing = await git(project.root, ['diff-tree', '-r', '-z', '--name-only', parent, change.hash]);
  const paths = listing.split('\0');
  if (!paths.some((path) => isTestFile(path) || mayHaveInlineTests(path))) return dropped('noTest');

  const split = await splitCommit(project, parent, change.hash);
  const edits = await editsOf(split);
  const files = testFilesOf(edits);
  if (files.length === 0 || edits.tests.every(isOnlyBenchmarks)) return dropped('noTest');
  if (edits.sources.length + split.deletes.length === 0) return dropped('onlyTests');

  const unfit = named ? null : unfitness(change, edits);
  if (unfit) return unfit;

  const known = await checksFor(
    { tree: edits.tree, files, matters: mattersTo(edits), slow: bench.slowTests },
    settings,
  );
  const commands = known.length > 0 ? known : ((await named?.fallback(edits.tree)) ?? []);
  if (!commands[0]) return dropped('noRunner', files.join('\n'));

  const fields = { commit: parent, solution_commit: change.hash, ...(await named?.fieldsFor(edits.tree)) };
  const proof = await unlessSetupFails(async () => {
    const task = await bench.loadDraft({ ...fields, ...commands[0] });
    return proved(await Trial.of(bench, task), commands);
  });
  if (proof.result === 'dropped') return proof;

  const made = await withPrompt(change, edits, proof, settings);
  return made.result === 'dropped' ? made : { ...made, fields: { ...fields, ...made.fields } };
}
