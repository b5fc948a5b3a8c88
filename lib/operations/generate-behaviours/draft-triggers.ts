import { uniqBy } from 'es-toolkit';
import * as z from 'zod';
import { abridge, fenced } from '../../base/wording.js';
import type { Component } from '../../runtime/setup/component.js';
import type { CappedModel } from '../../sources/judge/capped-model.js';

const OF_EACH_KIND = 10;
const LONGEST_SKILL = 8000;

const INSTRUCTIONS =
  `Below is a skill that a coding agent may load. Write ${OF_EACH_KIND} requests for which it should, and ${OF_EACH_KIND} for which it should not. ` +
  "Write each as a user would, with concrete details, in varied words, and without the skill's name. " +
  'Make those that should not near misses: they share its words or subject, but need something else, such as one of the other skills.';

const requests = z.array(z.string().trim().min(1));
const replySchema = z.object({ should_trigger: requests, should_not_trigger: requests });

export interface DraftedTrigger {
  query: string;
  should_trigger: boolean;
  /** The file and line of the description that it tests. */
  rule: string;
  written_by: string;
}

/** Drafts a trigger file in skill-creator's shape. Empty when the model gives nothing usable. */
export async function draftTriggers(
  model: CappedModel,
  skill: Component,
  text: string,
  others: Component[],
): Promise<DraftedTrigger[]> {
  const rivals = others.map(({ name, listing }) => `- ${name}: ${listing.join(' ')}`).join('\n');
  const prompt = [
    INSTRUCTIONS,
    `# The skill\n\n${fenced(abridge(text, LONGEST_SKILL))}`,
    `# The other skills\n\n${fenced(abridge(rivals, LONGEST_SKILL))}`,
  ];
  const reply = await model.ask(prompt.join('\n\n'), replySchema);
  if (!reply) return [];

  const line = Math.max(1, text.split('\n').findIndex((each) => each.startsWith('description:')) + 1);
  const shared = { rule: `${skill.place.file}:${line}`, written_by: model.name };
  const drafts = [
    ...reply.should_trigger.map((query) => ({ query, should_trigger: true, ...shared })),
    ...reply.should_not_trigger.map((query) => ({ query, should_trigger: false, ...shared })),
  ];
  return uniqBy(drafts, ({ query }) => query);
}
