import type { Command } from 'commander';
import { InputError } from '../../lib/base/input-error.js';
import type { Model } from '../../lib/domain/model.js';
import { formatUsd, sumUsd } from '../../lib/domain/money.js';
import { NO_RUN, resolveLoginModel } from '../../lib/engine/planner/judge-choice.js';
import { documentOf, tableOf, type ReportDocument } from '../../lib/results/report/document.js';
import { layOut } from '../../lib/results/report/terminal-layout.js';
import { callOnLogin } from '../../lib/runtime/agents/login-call.js';
import {
  makeTestCall,
  ONE_WORD,
  openTestCallLedger,
  type Caller,
  type TestCall,
} from '../../lib/runtime/gateway/test-call.js';
import { resolveNamed, type Callable, type ModelResolution } from '../../lib/runtime/models/named.js';
import { isFree } from '../../lib/runtime/models/price.js';
import { withKnownServer } from '../../lib/runtime/models/probe/check.js';
import { withWrittenHeaders } from '../../lib/runtime/models/providers/headers.js';
import { PORTABLE_ISOLATION } from '../../lib/runtime/sandbox/isolations.js';
import { commaList, dollars, projectOf, withExample, withJson } from '../arguments.js';
import { askToSpend } from '../consent.js';
import { terminalOptions } from '../report-output.js';
import { EXIT, note, print, printJson } from '../terminal.js';

const DEFAULT_CAP_USD = 0.25;
/**
 * The default cap with `--login`. It is high because a CLI sends a long prompt of its own and Codex accepts no output
 * limit. The dollars are notional, since a subscription pays.
 */
const LOGIN_CAP_USD = 25;
const LOGIN_OUTPUT_TOKENS = 1024;

const STATUS_WORDS: Record<TestCall['status'], string> = {
  ok: 'answers',
  other: 'answers as another model',
  unmetered: 'answers with no token counts',
  failed: 'fails',
};

interface Flags {
  models?: string[];
  budget?: number;
  yes?: boolean;
  login?: boolean;
  json?: boolean;
}

type Line = TestCall & { model: string; provider: string | null; price: Model['price'] | null };

function documentFor(lines: Line[], spentUsd: number): ReportDocument {
  const table = tableOf(lines, [
    { title: 'Model', isWords: true, value: ({ model }) => model },
    { title: 'Provider', isWords: true, value: ({ provider }) => provider },
    { title: 'Result', isWords: true, value: ({ status }) => STATUS_WORDS[status] },
    { title: 'Served as', isWords: true, value: (line) => line.model_served },
    { title: '$/M in, out', value: ({ price }) => price && `${price.input}, ${price.output}` },
    { title: 'Seconds', value: ({ seconds }) => seconds?.toFixed(1) ?? null },
  ]);
  return documentOf([], [{ title: 'Models', table, notes: [`Spent ${formatUsd(spentUsd)}.`] }]);
}

async function confirm(named: ModelResolution[], capUsd: number, flags: Flags): Promise<void> {
  const paid = named.flatMap((entry) =>
    'model' in entry && !isFree(entry.model.price) ? [entry.model] : [],
  );
  if (paid.length === 0) return;

  note('This asks each model for one word, which spends a few tokens:');
  for (const { name, provider } of paid) note(`  ${name} at ${provider?.baseUrl ?? ''}`);
  await askToSpend('"assay models"', capUsd, flags);
}

function unresolved(model: string, error: string): Line {
  return {
    model,
    provider: null,
    price: null,
    status: 'failed',
    model_served: null,
    seconds: null,
    cost_usd: 0,
    error,
  };
}

function throughCli({ model, agent }: Callable, root: string): Caller | undefined {
  if (!agent) return undefined;

  return async (open, signal) => {
    const maxOutputTokens = LOGIN_OUTPUT_TOKENS;
    const openGateway: typeof open = (options) => open({ ...options, maxOutputTokens });
    const call = { agent, root, model, prompt: ONE_WORD, maxOutputTokens, openGateway, signal };
    return (await callOnLogin({ ...call, isolation: PORTABLE_ISOLATION })).observation.error;
  };
}

export function define(command: Command): void {
  withExample(withJson(command), 'assay models', 'assay models --models claude-sonnet-4-6,gpt-5.5 --yes')
    .option('--models <names>', 'the models to ask (default: all that the configuration names)', commaList)
    .option('--budget <usd>', `the cap (default: ${DEFAULT_CAP_USD})`, dollars)
    .option('--login', 'ask through Claude Code or Codex, on your own subscription')
    .option('--yes', 'spend a few tokens without asking');

  command.action(async (flags: Flags) => {
    const project = await projectOf(command);
    const subscribed = flags.login ? (name: string) => resolveLoginModel(project, name, NO_RUN) : undefined;
    const named = await resolveNamed(flags.models ?? [], project.config, process.env, subscribed);
    if (named.length === 0) {
      throw new InputError(
        'No model is named. Give --models, or set "defaults.models" in the configuration.',
      );
    }

    const capUsd = flags.budget ?? (flags.login ? LOGIN_CAP_USD : DEFAULT_CAP_USD);
    await confirm(named, capUsd, flags);
    const ledger = await openTestCallLedger(project, capUsd);

    const env = withWrittenHeaders(project.config.providers, process.env);
    const lines: Line[] = [];
    for (const entry of named) {
      if ('problem' in entry) {
        lines.push(unresolved(entry.name, entry.problem));
        continue;
      }
      const { name, provider, price } = entry.model;
      const model = entry.agent ? entry.model : await withKnownServer(entry.model, env);
      const result = await makeTestCall(model, ledger, env, throughCli(entry, project.root));
      lines.push({ model: name, provider: provider?.name ?? 'built in', price, ...result });
    }

    const spentUsd = sumUsd(lines.map((line) => line.cost_usd));
    if (flags.json) printJson({ schema_version: 1, models: lines, cost_usd: spentUsd });
    else print(layOut(documentFor(lines, spentUsd), terminalOptions()));

    for (const { model, error } of lines) {
      if (error === null) continue;
      note(`${model}: ${error}`);
      process.exitCode = EXIT.refused;
    }
  });
}
