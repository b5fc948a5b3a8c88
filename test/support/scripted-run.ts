import { randomUUID } from 'node:crypto';
import { processesWith } from '../../lib/base/processes.js';
import { sumUsd } from '../../lib/domain/money.js';
import type { Cli } from './cli.js';
import { testProject, testProvider } from './project.js';
import type { Script, ScriptedProvider } from './provider.js';
import { BARE, callingAgent, KEY, KEY_ENV, PRICE, sampleFiles, scriptedModel, widgetOf } from './samples.js';

export const RIGHT = { text: 'src/answer.txt', usage: { input: 1000, output: 100 } };

/** A project with one arm and an agent that calls a provider, whose script each test sets. */
export class ScriptedRun {
  script: Script = () => RIGHT;
  private since = { requests: 0, usd: 0 };

  private constructor(
    readonly cli: Cli,
    readonly provider: ScriptedProvider,
    private readonly mark: string,
  ) {}

  static async create(items: number, defaults: object = {}, calls = 1): Promise<ScriptedRun> {
    const mark = randomUUID();
    const provider = await testProvider((request) => run.script(request), { price: PRICE, key: KEY });
    const config = {
      defaults: { agents: ['caller'], models: ['scripted'], reps: 1, ...defaults },
      arms: { grep: {} },
      agents: { caller: callingAgent(calls, { MARK: mark }) },
      ...scriptedModel(provider),
    };

    const run: ScriptedRun = new ScriptedRun(
      testProject(sampleFiles(items, config), KEY_ENV),
      provider,
      mark,
    );
    return run;
  }

  /** Sets the script, and counts requests and dollars from here. */
  use(script: Script): void {
    this.script = script;
    this.since = { requests: this.provider.requests.length, usd: this.provider.bill.usd };
  }

  /** The numbers of the questions that the provider has been asked, in order. */
  get asked(): number[] {
    return this.provider.requests.slice(this.since.requests).map(widgetOf);
  }

  get billUsd(): number {
    return sumUsd([this.provider.bill.usd, -this.since.usd]);
  }

  ledgerUsd(id: string): number {
    return sumUsd(this.cli.spend(id).map(({ costUsd }) => costUsd));
  }

  agentProcesses(): number[] {
    return processesWith(`MARK=${this.mark}`);
  }

  args(id: string, ...flags: string[]): string[] {
    return ['run', '--run-id', id, '--yes', ...BARE, ...flags];
  }

  /** Each cell's outcome, by item. */
  outcomes(id: string): Record<string, string> {
    return Object.fromEntries(this.cli.rows(id).map((row) => [row.id, row.outcome]));
  }
}

/** A promise that a test resolves when it chooses. */
export function latch(): { opened: Promise<void>; open: () => void } {
  let open = (): void => undefined;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
