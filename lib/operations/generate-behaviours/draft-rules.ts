import { chunk, omit, omitBy, uniqBy, without } from 'es-toolkit';
import * as z from 'zod';
import { fenced } from '../../base/wording.js';
import { behaviourSchema, meaningOf, type Behaviour } from '../../domain/behaviour.js';
import { ruleAt } from '../../sources/behaviours/rule-text.js';
import type { CappedModel } from '../../sources/judge/capped-model.js';

/** A longer file is drafted in parts, so that no reply is cut off. */
const LINES_AT_A_TIME = 120;

const INSTRUCTIONS = `Below are the numbered lines of an instruction file for a coding agent. For each rule about how the agent should work, draft one check that is true of an attempt which obeys it. Pass over lines that only describe the project.

A check has "id" (a few words with hyphens), "line" (where its rule begins), and exactly one of:
- "ran": a JavaScript pattern that matches at the start of a shell command, with or without a launcher such as npx. It may have "succeeded": true, and "after": "last-edit".
- "changed": a glob of files that the attempt changed.
- "tool": the name of a tool, such as Read, Grep or mcp__server__tool.
- "judge": a statement about the transcript, for a rule that none of those can check. It costs money on every attempt, so prefer the others.

Add "never": true for a rule that forbids. For a rule that holds only sometimes, add "when": an object with one of those four keys, such as { "changed": "src/**" }.`;

const draftsSchema = z.object({ checks: z.array(z.looseObject({ id: z.string(), line: z.number().int() })) });

export interface RejectedDraft {
  /** The file and line that it cites. */
  rule: string;
  reason: string;
}

export interface Drafted {
  behaviours: Behaviour[];
  rejected: RejectedDraft[];
}

function checked(
  draft: z.infer<typeof draftsSchema>['checks'][number],
  file: string,
  text: string,
  model: string,
): Behaviour | RejectedDraft {
  const rule = `${file}:${draft.line}`;
  const words = draft.line > 0 ? ruleAt(text, draft.line) : undefined;
  if (!words) return { rule, reason: 'there is no rule on that line' };

  const fields = omitBy(
    omit(draft, ['line', 'arms']),
    (value, key) => value === null || (key === 'never' && value === false),
  );
  const id = draft.id.trim().replace(/[^\w.-]+/g, '-');
  const { data, error } = behaviourSchema.safeParse({
    ...fields,
    id,
    rule,
    rule_text: words,
    written_by: model,
  });
  return data ?? { rule, reason: error.issues[0]?.message.split('\n')[0] ?? '' };
}

/** Drafts behaviours from one instruction file. A draft that would not load, or cites no rule, is rejected. */
export async function draftRules(model: CappedModel, file: string, text: string): Promise<Drafted> {
  const drafted: Drafted = { behaviours: [], rejected: [] };
  const numbered = text.split(/\r?\n/).map((line, index) => `${index + 1}: ${line}`);

  for (const [index, lines] of chunk(numbered, LINES_AT_A_TIME).entries()) {
    const reply = await model.ask(
      `${INSTRUCTIONS}\n\n# ${file}\n\n${fenced(lines.join('\n'))}`,
      draftsSchema,
    );
    if (!reply)
      drafted.rejected.push({
        rule: `${file}:${index * LINES_AT_A_TIME + 1}`,
        reason: 'the model gave no usable reply from here on',
      });

    for (const draft of reply?.checks ?? []) {
      const result = checked(draft, file, text, model.name);
      if ('reason' in result) drafted.rejected.push(result);
      else drafted.behaviours.push(result);
    }
  }
  return drafted;
}

/**
 * The drafts that mean something new, each with an id of its own. Two files often have one rule, and two rules may get
 * one id.
 */
export function distinctDrafts(drafts: Behaviour[], configured: Behaviour[]): Behaviour[] {
  const taken = new Set(configured.map(({ id }) => id));

  return without(uniqBy([...configured, ...drafts], meaningOf), ...configured).map((draft) => {
    let { id } = draft;
    for (let number = 2; taken.has(id); number++) id = `${draft.id}.${number}`;

    taken.add(id);
    return { ...draft, id };
  });
}
