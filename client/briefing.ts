import { counted } from '../lib/base/wording.js';
import { isDryRun, OFFLINE_MODEL, type Model } from '../lib/domain/model.js';
import { formatUsd, toUsd } from '../lib/domain/money.js';
import { plannedCells, type Plan } from '../lib/domain/plan.js';
import type { RunOptions } from '../lib/domain/run-options.js';
import { describeReach } from '../lib/engine/planner/cost/cap-reach.js';
import { isPaid } from '../lib/engine/planner/cost/projection.js';
import type { Preflight } from '../lib/engine/planner/preflight.js';
import { describePower } from '../lib/results/analysis/power.js';
import { describeChange } from '../lib/results/report/setup-sections.js';
import { isFree } from '../lib/runtime/models/price.js';
import { askToSpend } from './consent.js';

const DRY_RUN = `This is a dry run: "${OFFLINE_MODEL}" is no language model. For a real one, set its key and run "assay init" again, or name it with --models.`;

function payerOf({ name, provider, price, pricedBy }: Model, { login, groups, judge }: Plan): string {
  const isAgents = login && groups.some(({ model }) => model === name);
  if (isAgents || (judge?.agent && judge.model === name))
    return `${name} on your own login, so its dollars are notional`;

  const key = provider?.apiKeyEnv ? ` with the key in ${provider.apiKeyEnv}` : '';
  const source = pricedBy ? `${pricedBy}'s list price` : 'your own price';
  return `${name} at ${provider?.baseUrl ?? ''}${key}: $${price.input} in and $${price.output} out for a million tokens, ${source}`;
}

function ingestLines({ toBuild, reused, usd }: Preflight['ingest']): string[] {
  if (toBuild + reused === 0) return [];

  const cost = usd === null ? 'unknown until this backend has finished one' : formatUsd(usd);
  return [
    `Projected cost of ingest, apart from that: ${cost} (${toBuild} to build, ${reused} already built).`,
  ];
}

function moneyLines({ run, isResume, plan, projection, ingest, capUsd, reach }: Preflight): string[] {
  if (!isPaid(plan)) return ['No paid model is called.', ...(isDryRun(plan.groups) ? [DRY_RUN] : [])];

  const payers = Object.values(plan.models).filter(({ price }) => !isFree(price));
  const projected =
    projection.usd === null
      ? `${reach ? 'only a guess' : 'not known'} until the first item has run`
      : `${formatUsd(projection.usd)}, from ${projection.basis}`;

  return [
    ...payers.map((model) => `You pay for ${payerOf(model, plan)}.`),
    `Projected cost: ${projected}. Cap: ${formatUsd(capUsd)}.`,
    ...(isResume
      ? [`Spent so far: ${formatUsd(toUsd(run.ledger.committed))}, which counts towards both.`]
      : []),
    ...ingestLines(ingest),
    ...(reach ? [describeReach(plan, reach)] : []),
  ];
}

/** The servers' tools that each arm is granted, as preflight found them. */
function toolLines({ arms }: Plan): string[] {
  return Object.entries(arms).flatMap(([id, { tools }]) => {
    const served = tools.filter((tool) => tool.startsWith('mcp__'));
    return served.length === 0 ? [] : [`  tools    ${id}: ${served.join(', ')}`];
  });
}

function setupLines({ changes = [], neverLoaded = [] }: Plan): string[] {
  return [
    ...changes.map((change) => `  differs  ${describeChange(change)}`),
    ...neverLoaded.map(({ name }) => `  not run  ${name}: never loaded`),
  ];
}

/** What preflight found: every combination as run or refused, the size, and the money. */
export function describePreflight(checked: Preflight): string {
  const { plan, isResume } = checked;
  const size = [
    counted(plan.items.length, 'item'),
    counted(plan.groups.length, 'group'),
    counted(plan.reps, 'repetition'),
  ];
  const at = plan.commit ? ` at ${plan.commit.slice(0, 10)}` : '';

  const warnings = plan.warnings.map((warning) => `Warning: ${warning}`);
  if (plan.noEffect)
    return [
      `Run ${plan.id}: ${plan.source.name}${at}`,
      ...setupLines(plan),
      ...warnings,
      `${plan.noEffect} Nothing is spent.`,
    ].join('\n');

  return [
    `${isResume ? 'Resuming run' : 'Run'} ${plan.id}: ${plan.source.name}${at}, ${plan.isolation ?? 'no'} isolation`,
    ...plan.groups.map(({ arm, agent, model }) => `  run      ${arm} × ${agent} × ${model}`),
    ...plan.refused.map(
      ({ arm, agent, model, reason }) =>
        `  refused  ${[arm, agent, model ?? []].flat().join(' × ')}: ${reason}`,
    ),
    ...toolLines(plan),
    ...setupLines(plan),
    `${size.join(' × ')} = ${counted(plannedCells(plan), 'cell')}.`,
    describePower(plan),
    ...warnings,
    ...moneyLines(checked),
  ].join('\n');
}

export function preflightJson({ plan, isResume, projection, ingest, capUsd, reach }: Preflight): object {
  const { id, groups, refused, warnings } = plan;
  return {
    run: id,
    resume: isResume,
    groups,
    refused,
    changes: plan.changes ?? [],
    never_loaded: plan.neverLoaded ?? [],
    no_effect: plan.noEffect ?? null,
    cells: plannedCells(plan),
    projected_usd: projection.usd,
    ingest: { projected_usd: ingest.usd, to_build: ingest.toBuild, reused: ingest.reused },
    cap_usd: capUsd,
    cap_buys: reach && {
      items: reach.items,
      item_usd: reach.itemUsd,
      guess: reach.isGuess,
      too_few: reach.isTooFew,
    },
    warnings,
  };
}

/** Throws unless the user agrees to a paid run. */
export async function confirmSpend({ plan, capUsd }: Preflight, options: RunOptions): Promise<void> {
  if (isPaid(plan)) await askToSpend('This run', capUsd, options);
}
