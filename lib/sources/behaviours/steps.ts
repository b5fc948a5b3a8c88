import { escapeRegExp } from 'es-toolkit';
import { textsWithin } from '../../base/json.js';
import { abridge } from '../../base/wording.js';
import { LAST_EDIT, type Condition, type StepCondition } from '../../domain/behaviour.js';
import type { Action } from './actions.js';
import type { Changed } from './edits.js';
import type { Known } from './shell.js';
import { ownName, type Offer } from './skills-used.js';

const LONGEST_NOTE = 200;

/** Whether a condition holds, and what shows that. */
export interface Finding {
  holds: Known;
  note?: string;
}

export const unknown = (note: string): Finding => ({ holds: null, note });

/** A pattern for a name in which `*` stands for any text. */
export const namePattern = (name: string) => new RegExp(`^${name.split('*').map(escapeRegExp).join('.*')}$`);

function allHold(...parts: Known[]): Known {
  if (parts.includes(false)) return false;
  return parts.includes(null) ? null : true;
}

function targetOf(
  { ran, tool, skill, subagent = '' }: StepCondition,
  offers: Offer[],
): [Action['kind'], RegExp] {
  if (ran !== undefined) return ['ran', new RegExp(`^(?:${ran})`)];
  if (tool !== undefined) return ['tool', namePattern(tool)];

  const kind = skill === undefined ? 'subagent' : 'skill';
  return [kind, namePattern(ownName(offers, kind, skill ?? subagent))];
}

function matcherOf(condition: StepCondition, offers: Offer[]): (action: Action) => Known {
  const [wanted, name] = targetOf(condition, offers);
  const pattern = new RegExp(condition.input ?? '');

  return ({ kind, names, input, succeeded }) =>
    kind === wanted &&
    allHold(
      names && names.some((each) => name.test(each)),
      condition.input === undefined ||
        [JSON.stringify(input ?? null), ...textsWithin(input)].some((text) => pattern.test(text)),
      condition.succeeded === undefined || (succeeded === null ? null : succeeded === condition.succeeded),
    );
}

/** The actions between a condition's `after` and its `before`. Null when no step shows the last edit. */
function actionsWithin(
  { before, after }: Condition,
  actions: Action[],
  offers: Offer[],
  changed: Changed,
): Action[] | null {
  const first = (step: StepCondition) => {
    const matches = matcherOf(step, offers);
    const index = actions.findIndex((action) => matches(action) === true);
    return index < 0 ? actions.length : index;
  };
  const end = before ? first(before) : actions.length;
  if (after !== LAST_EDIT) return actions.slice(after ? first(after) + 1 : 0, end);

  const lastEdit = actions.findLastIndex(({ isEdit }) => isEdit);
  return lastEdit < 0 && changed?.length ? null : actions.slice(lastEdit + 1, end);
}

/** Whether the steps that a condition describes were taken as often as it asks. */
export function countSteps(
  condition: Condition,
  actions: Action[],
  offers: Offer[],
  changed: Changed,
): Finding {
  const { max = Infinity, min = condition.max === undefined ? 1 : 0 } = condition;
  const matches = matcherOf(condition, offers);
  const within = actionsWithin(condition, actions, offers, changed);

  // Some actions may or may not match, so the count is a range.
  const certain = within?.filter((action) => matches(action) === true) ?? [];
  const fewest = certain.length;
  const most = (within ?? actions).filter((action) => matches(action) !== false).length;

  const holds = fewest >= min && most <= max;
  const fails = fewest > max || most < min;
  if (!holds && !fails) {
    return unknown(
      within
        ? "A command's text or status is hidden, as by a pipe."
        : 'Files changed, and no step shows when.',
    );
  }

  const last = certain.at(-1)?.names?.[0];
  const ofSeveral = fewest > 1 ? ` (the last of ${fewest})` : '';
  return { holds, note: last && `${abridge(last, LONGEST_NOTE)}${ofSeveral}` };
}
