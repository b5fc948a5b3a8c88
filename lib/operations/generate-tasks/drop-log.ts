import * as z from 'zod';
import { contentKey } from '../../base/hash.js';
import { assayVersion } from '../../base/package-paths.js';
import type { Project } from '../../storage/project/project.js';
import { getJson } from '../../storage/store/store.js';
import { dropped, REASONS, type Dropped, type Reason } from './reasons.js';

const entrySchema = z.object({
  schema_version: z.literal(1),
  why: z.string(),
  output: z.string().nullable(),
});

/** What took test runs to find out. A failed install is tried again, since the network may be back. */
const REMEMBERED: Reason[] = [
  'noPass',
  'hangs',
  'idle',
  'flaky',
  'uncaught',
  'implausible',
  'unstated',
  'givenAway',
];

/** Remembers what was dropped, so that the same command again goes on where it stopped. */
export class DropLog {
  constructor(
    private readonly project: Project,
    /** All else that decides whether something is dropped. */
    private readonly settings: unknown,
    private readonly retry = false,
  ) {}

  async unlessKnown<Made extends { result: 'proved' }>(
    candidate: unknown,
    attempt: () => Promise<Made | Dropped>,
  ): Promise<Made | Dropped> {
    const { store, config } = this.project;
    const key = `dropped/${contentKey([candidate, this.settings, config.environment, config.sandbox, assayVersion()])}.json`;
    const known = this.retry ? null : await getJson(store, key, entrySchema);
    if (known && Object.hasOwn(REASONS, known.why)) return dropped(known.why as Reason, known.output);

    const result = await attempt();
    if (result.result === 'dropped' && REMEMBERED.includes(result.why))
      await store.create(key, JSON.stringify({ schema_version: 1, why: result.why, output: result.output }));
    return result;
  }
}
