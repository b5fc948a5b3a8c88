import { attempt } from 'es-toolkit';
import { known } from '../../base/lists.js';
import type { Expectation } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';
import type { Row } from '../../domain/row.js';
import type { Transcript } from '../../domain/transcript.js';
import { graderFor } from '../../sources/table.js';
import type { RunStore } from '../../storage/runs/run-store.js';
import { countedScore, hasPassed } from '../analysis/cells.js';
import { places, seconds, usd, whole } from './figures.js';

export interface CellRecord {
  row: Row;
  /** Empty for answers made elsewhere. */
  transcript: Transcript;
  patch: string | null;
}

/** A titled block of text from an agent or a check, shown with its line breaks kept. */
export interface CellPassage {
  title: string;
  text: string;
}

/** One cell formatted for the terminal. */
export interface CellView {
  cell: string;
  rep: number;
  /** The outcome, and the score when there is one. */
  result: string;
  facts: [name: string, value: string][];
  passages: CellPassage[];
  steps: CellPassage[];
}

export async function readCell(run: RunStore, row: Row): Promise<CellRecord> {
  const last = row.attempts.at(-1);
  const stored = last ? await run.attempt(row.cell, last.attempt) : null;
  const patch = stored?.patch ?? null;

  return {
    row,
    transcript: stored?.transcript ?? [],
    patch: patch === null ? null : Buffer.from(patch, 'base64').toString('utf8'),
  };
}

/** An item's key in words. Nothing when this release cannot read the key, since the cell must still open. */
export function expectationsOf(item: Item): Expectation[] {
  return attempt(() => graderFor(item).expects?.(item))[1] ?? [];
}

export function resultOf(row: Row): string {
  const score = countedScore(row);
  if (row.outcome !== 'ok') return `${row.outcome} (${score === null ? 'void' : 'counts as 0'})`;
  return score === null
    ? 'not scored yet'
    : `${hasPassed(row) ? 'passed' : 'not passed'}, ${score.toFixed(2)}`;
}

function plainFacts(row: Row): CellView['facts'] {
  const metrics = Object.entries(row.metrics).map(([name, value]) => `${name} ${Number(value.toFixed(4))}`);
  const tokens = row.total_tokens === null ? null : `${whole(row.total_tokens) ?? ''} tokens`;

  const facts = {
    Error: row.error,
    Grade: known([row.verdict, row.grade_detail, row.hallucinated ? 'hallucinated' : null]).join('; '),
    'To review': row.review ?? null,
    Metrics: metrics.join(', '),
    'Skills used': row.skills_used?.join(', '),
    Judge: row.judge_pending ? 'pending' : places(2)(row.judge_score),
    Contamination: row.contamination,
    'Score if clean': places(2)(row.score_if_clean),
    Notes: row.notes?.join(' '),
    Cost: known([usd(row.cost_usd), tokens, seconds(row.wall_s)]).join(', '),
    Tools: [...new Set(row.tools_executed)].join(', '),
    Denied: [...new Set(row.tools_denied)].join(', '),
    Attempts: row.attempts.length > 1 ? row.attempts.map(({ outcome }) => outcome).join(', ') : null,
  };
  return Object.entries(facts).flatMap(([name, value]): CellView['facts'] => (value ? [[name, value]] : []));
}

const yesOrNo = (holds?: boolean) => (holds ? 'yes' : 'no');

function behaviourFacts({ behaviours = {}, behaviour_notes: notes = {} }: Row): CellView['facts'] {
  return Object.entries(behaviours).map(([id, holds]) => {
    const word = holds === null ? 'null' : yesOrNo(holds);
    return [`Behaviour ${id}`, Object.hasOwn(notes, id) ? `${word} (${notes[id] ?? ''})` : word];
  });
}

export function factsOf(row: Row): CellView['facts'] {
  return [...plainFacts(row), ...behaviourFacts(row)];
}

function expectedText({ facts = {} }: Row, item: Item): string {
  const said = ({ fact }: Expectation) =>
    fact !== undefined && Object.hasOwn(facts, fact) ? `${fact} ${yesOrNo(facts[fact])}: ` : '';
  return expectationsOf(item)
    .map((each) => said(each) + each.text)
    .join('\n');
}

function stepOf(step: Transcript[number]): CellPassage {
  const by = step.subagent === undefined ? '' : `Subagent ${step.subagent}`;
  if (step.type === 'text') return { title: by || 'Agent', text: step.text };

  const status = step.status === 'ok' ? '' : ` (${step.status})`;
  return {
    title: `${by && `${by}: `}${step.tool}${status} ${JSON.stringify(step.input ?? {})}`,
    text: step.output,
  };
}

export function viewOf({ row, transcript, patch }: CellRecord, item?: Item): CellView {
  const verdicts = row.judge_verdicts === undefined ? null : JSON.stringify(row.judge_verdicts, null, 2);
  const passages = {
    Answer: row.answer,
    Expected: item && expectedText(row, item),
    Patch: patch === '' && item?.produces === 'patch' ? 'The agent changed nothing.' : patch,
    'Check output': row.check_output,
    "Judge's verdicts": verdicts,
  };

  return {
    cell: row.cell,
    rep: row.rep,
    result: resultOf(row),
    facts: factsOf(row),
    passages: Object.entries(passages).flatMap(([title, text]) => (text ? [{ title, text }] : [])),
    steps: transcript.map(stepOf),
  };
}
