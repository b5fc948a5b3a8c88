/** A model writes a change's request as its author might have before the work, and reviews it. */
import pLimit from 'p-limit';
import * as z from 'zod';
import { InputError } from '../../../base/input-error.js';
import type { Judge } from '../../../domain/grading.js';
import { toNano, toUsd } from '../../../domain/money.js';
import type { Gateway } from '../../../runtime/gateway/contract.js';
import { openGateway } from '../../../runtime/gateway/gateway.js';
import { accountOver } from '../../../runtime/gateway/test-call.js';
import { APIS } from '../../../runtime/models/apis/table.js';
import { withWrittenHeaders } from '../../../runtime/models/providers/headers.js';
import { resolveModel } from '../../../runtime/models/resolve.js';
import { createJudge } from '../../../sources/judge/judge.js';
import { abridge } from '../../../sources/tasks/check/command.js';
import type { Project } from '../../../storage/project/project.js';
import { Ledger } from '../../../storage/runs/ledger.js';
import { newRunId } from '../../../storage/runs/runs.js';
import { around, fenced, quoteRows } from '../code/lines.js';
import type { PastChange } from './changes.js';
import type { Edits, FileEdit } from './edits.js';
import { demandsSection } from './prompt.js';

const MAX_OUTPUT_TOKENS = 4000;
const LONGEST_PART = 24_000;
const MOST_DRAFTS = 2;

const requestSchema = z.object({ title: z.string().min(1), request: z.string().min(1) });
const reviewSchema = z.object({ unstated: z.array(z.string()), gives_fix_away: z.boolean() });

const WRITE =
  'Below is a finished change to a project. Write the request that its author might have written before the work, as in an issue. ' +
  'State every behaviour, name and message that the tests check. Do not say how to do it, do not quote the solution, and do not mention the tests.';
const REVIEW =
  'A programmer gets the request below and the project as it was, and is graded by the tests below, which they cannot see. ' +
  'List in "unstated" what the tests demand that they could learn from neither. Set "gives_fix_away" if the request says how to write the solution.';

export interface Material {
  change: PastChange;
  edits: Edits;
  demands: string[];
  solution: string[];
}

function changedParts(edits: FileEdit[]): string {
  const parts = edits.map(
    ({ path, after, touched }) =>
      `${path}\n${quoteRows(
        path,
        after,
        touched.flatMap((row) => around(row, 8)),
      )}`,
  );
  return abridge(parts.join('\n\n'), LONGEST_PART);
}

export class PromptWriter {
  /** The account refuses a call that does not fit at once, so calls go one at a time. */
  private readonly inTurn = pLimit(1);

  private constructor(
    readonly model: string,
    private readonly judge: Judge,
    private readonly gateway: Gateway,
    private readonly ledger: Ledger,
  ) {}

  static async open({ config, store }: Project, name: string, capUsd: number): Promise<PromptWriter> {
    const model = await resolveModel(name, config, process.env, { apis: APIS });
    if (!model.provider)
      throw new InputError(`--model: "${name}" is not a language model. Name one, or leave out --model.`);

    const ledger = new Ledger(store, `prompts/${newRunId()}/ledger`);
    await ledger.setCap(toNano(capUsd));
    const env = withWrittenHeaders(config.providers, process.env);
    const gateway = await openGateway({
      models: [model],
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      account: accountOver(ledger),
      env,
    });
    return new PromptWriter(name, createJudge({ model, samples: 1, gateway }), gateway, ledger);
  }

  /** Null when no draft passes the scan and the review, or the cap is reached. */
  write(material: Material): Promise<string | null> {
    return this.inTurn(async () => {
      const prompt = await this.drafted(material);
      const fault = this.gateway.fault();
      if (fault && fault.kind !== 'cap') throw new InputError(`--model: ${fault.message}`);
      return prompt;
    });
  }

  async close(): Promise<{ cost_usd: number; halted: boolean }> {
    await this.gateway.close();
    return { cost_usd: toUsd(this.ledger.committed), halted: this.gateway.fault()?.kind === 'cap' };
  }

  private async drafted({ change, edits, demands, solution }: Material): Promise<string | null> {
    const tests = `# The tests\n\n${changedParts(edits.tests)}`;
    const work = `# The solution\n\n${changedParts(edits.sources)}`;
    const brief = [WRITE, `# Its message\n\n${fenced(`${change.subject}\n\n${change.body}`)}`, tests, work];

    for (let drafts = 0; drafts < MOST_DRAFTS && !this.gateway.fault(); drafts++) {
      const draft = await this.judge.ask(brief.join('\n\n'), requestSchema);
      if (!draft) return null;

      const prompt = [
        `# Task: ${draft.title.replace(/\s+/g, ' ')}`,
        draft.request.trim(),
        ...demandsSection(demands),
      ].join('\n\n');
      const quoted = solution.filter((line) => prompt.includes(line) && !tests.includes(line));
      const review =
        quoted.length > 0
          ? { unstated: [], gives_fix_away: true }
          : await this.judge.ask(
              [REVIEW, `# The request\n\n${fenced(prompt)}`, tests, work].join('\n\n'),
              reviewSchema,
            );
      if (!review) return null;

      const faults = [
        ...review.unstated.map((what) => `It did not say: ${what}`),
        ...(review.gives_fix_away ? ['It gave the fix away.'] : []),
      ];
      if (faults.length === 0) return prompt;
      brief.push(`# Your last draft\n\n${fenced(prompt)}\n\n${faults.join('\n')}`);
    }
    return null;
  }
}
