import {
  startProvider,
  type ProviderRequest,
  type ScriptedProvider,
  type Turn,
} from '../../test/support/provider.js';
import { PRICE } from '../../test/support/samples.js';

const USAGE = { input: 1000, output: 100 };
/** As often as the judge is asked for one verdict, so that an unreadable one stays unread. */
const FAILED_REPLIES = 3;

const JUDGE_FAULTS: Turn[] = [
  { error: { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' } },
  { text: 'I would rather not say.', usage: USAGE },
  { error: { status: 401, message: 'invalid x-api-key' } },
  { error: { status: 500 } },
];

export const isForJudge = ({ system }: ProviderRequest) => system.includes('JSON Schema');

/** A model that is always right, at a provider that expects one key, and that fails when it is told to. */
export class ChaosModel {
  provider!: ScriptedProvider;
  private readonly nextVerdicts: Turn[] = [];
  private judgeFaults = 0;
  private isStreamToBreak = false;

  private constructor(
    readonly name: string,
    readonly key: string,
  ) {}

  static async start(name: string): Promise<ChaosModel> {
    const model = new ChaosModel(name, `sk-chaos-${name}-0123456789`);
    model.provider = await startProvider((request) => model.reply(request), { price: PRICE });
    return model;
  }

  get callsOnOtherKeys(): number {
    return this.provider.requests.filter(({ headers }) => headers['x-api-key'] !== this.key).length;
  }

  /** Like `failJudge`, it gives false while the last fault of its kind is still waiting for a request. */
  breakStream(): boolean {
    if (this.isStreamToBreak) return false;

    this.isStreamToBreak = true;
    return true;
  }

  failJudge(): boolean {
    if (this.nextVerdicts.length > 0) return false;

    const fault = JUDGE_FAULTS[this.judgeFaults++ % JUDGE_FAULTS.length] ?? {};
    this.nextVerdicts.push(...Array<Turn>(FAILED_REPLIES).fill(fault));
    return true;
  }

  private reply(request: ProviderRequest): Turn {
    if (isForJudge(request)) return this.nextVerdicts.shift() ?? { text: '{"score": 1}', usage: USAGE };

    const broken = this.isStreamToBreak;
    this.isStreamToBreak = false;
    return { text: 'src/answer.txt', usage: USAGE, streamMs: 200 + (request.index % 5) * 100, broken };
  }
}
