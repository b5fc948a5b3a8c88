import { known, roundRobin } from '../../../base/lists.js';
import { fileByFile, keyWith, type Draft, type DraftKey, type QuestionType } from '../draft.js';
import { describeDefinition, landmarksOf } from '../landmarks.js';
import type { Binding } from '../languages/language.js';
import { numberIn, stringIn } from '../literals.js';
import type { Structure } from '../structure.js';

function keyOf(binding: Binding, neighbours: Binding[]): DraftKey | undefined {
  const [number, string] = [numberIn(binding), stringIn(binding)];
  if (number !== undefined) return keyWith('number', [number]);
  return string === undefined ? undefined : keyWith('value', [string], known(neighbours.map(stringIn)));
}

function* valueDrafts(structure: Structure, path: string): Generator<Draft> {
  const { bindings } = structure.source(path);

  for (const binding of bindings) {
    const { name, owner, offset } = binding;
    const key = keyOf(binding, bindings);
    const subject = owner?.name ?? name;
    if (!key || structure.names.definitionsIn(path, subject) !== 1) continue;

    const isUnique = structure.names.isDefinedOnlyIn(subject, path);
    const asked = owner
      ? `the default of the parameter \`${name}\` of ${describeDefinition(owner)}`
      : `the value of the constant \`${name}\``;

    yield {
      prompt: `What is ${asked}${isUnique ? '' : ` in ${path}`}? Reply with only the value.`,
      key,
      evidence: [structure.placeOf(path, offset)],
      subjects: isUnique ? [subject] : [subject, path],
    };
  }
}

function* locationDrafts(structure: Structure, path: string): Generator<Draft> {
  for (const definition of landmarksOf(structure, path)) {
    const others = structure.names.filesWith(definition.name);

    yield {
      prompt: `Which file defines ${describeDefinition(definition)}? Reply with only its path, from the repository's root.`,
      // A file that only uses the name is the likeliest wrong answer.
      key: keyWith('value', [path], others),
      evidence: [structure.placeOf(path, definition.offset)],
      subjects: [definition.name],
    };
  }
}

/** One search for a name answers these, which makes them a control: structure should not help. */
export const entity: QuestionType = {
  cls: 'T1',
  name: 'entity',
  needs: 'class, function, or constant with a literal value',
  drafts: (structure) =>
    roundRobin([
      fileByFile(structure.sources, (path) => valueDrafts(structure, path)),
      fileByFile(structure.sources, (path) => locationDrafts(structure, path)),
    ]),
};
