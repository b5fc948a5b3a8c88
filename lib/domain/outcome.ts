/** How a cell can end. `redo` outcomes are faults of the harness or provider, which a resume tries again. */
const OUTCOMES = {
  ok: { class: 'answered', redo: false },
  timeout: { class: 'failed', redo: false },
  no_result: { class: 'failed', redo: false },
  tool_escape: { class: 'void', redo: false },
  sandbox_escape: { class: 'void', redo: false },
  contaminated: { class: 'void', redo: false },
  api_error: { class: 'void', redo: true },
  spawn_error: { class: 'void', redo: true },
  tools_missing: { class: 'void', redo: true },
  grader_error: { class: 'void', redo: true },
  host_stalled: { class: 'void', redo: true },
  halted: { class: 'void', redo: true },
} as const;

export type Outcome = keyof typeof OUTCOMES;
export type OutcomeClass = (typeof OUTCOMES)[Outcome]['class'];

export const outcomes = Object.keys(OUTCOMES) as [Outcome, ...Outcome[]];

export function classOf(outcome: Outcome): OutcomeClass {
  return OUTCOMES[outcome].class;
}

export function isRedoneOnResume(outcome: Outcome): boolean {
  return OUTCOMES[outcome].redo;
}
