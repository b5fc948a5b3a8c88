/**
 * The images that hold an agent's files for a check that gave no result. A retry or a regrade runs that check on them
 * again, so they go only with their run. All projects share an engine, so only those that the run names are touched.
 */
import { hostname } from 'node:os';
import { uniq } from 'es-toolkit';
import { findProgram } from '../../base/find-program.js';
import { InputError } from '../../base/input-error.js';
import { parseJson } from '../../base/json.js';
import { attemptSchema } from '../../domain/attempt.js';
import { engineNames, type EngineName } from '../../domain/environment.js';
import { askEngine, KEPT_IMAGES } from '../../runtime/sandbox/container/engine.js';
import type { RunStore } from '../../storage/runs/run-store.js';
import type { Kept } from './old-runs.js';

/** Others may write to a shared store, and must not be able to name any other image for removal. */
const KEPT_IMAGE = new RegExp(`^${KEPT_IMAGES}:[\\da-f-]+$`);
const ATTEMPT_FILE = /^attempt-\d+\.json$/;
const REMOVE_MS = 60_000;

const checksSchema = attemptSchema.pick({ checks: true });

interface KeptImage {
  name: string;
  host: string;
}

/** The engines that may have a run's images. A deletion that was cut short has no plan to say which. */
async function enginesOf(run: RunStore): Promise<EngineName[]> {
  try {
    const environments = Object.values((await run.plan()).environments ?? {});
    return uniq(environments.flatMap(({ image }) => (image?.workplace ? [image.engine] : [])));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return engineNames.filter((engine) => findProgram(engine));
  }
}

/** A damaged attempt is passed over, since it must not stop its run's deletion. */
async function* imagesOf(run: RunStore): AsyncGenerator<KeptImage> {
  const { store } = run;

  for (const cell of await store.list(run.key('cells'))) {
    const folder = run.key(`cells/${cell}`);

    for (const file of (await store.list(folder)).filter((name) => ATTEMPT_FILE.test(name))) {
      const attempt = parseJson(String(await store.get(`${folder}/${file}`)));
      for (const check of checksSchema.safeParse(attempt).data?.checks ?? []) {
        if ('kept' in check && check.kept !== null && KEPT_IMAGE.test(check.kept))
          yield { name: check.kept, host: check.host };
      }
    }
  }
}

async function freeImage(
  { name, host }: KeptImage,
  engines: EngineName[],
  dryRun: boolean,
): Promise<'freed' | 'absent' | Kept> {
  let reason = host === hostname() ? null : `it is on ${host}. Remove it there with your engine.`;

  for (const engine of engines) {
    const listing = await askEngine(engine, ['images', '--quiet', name]);
    if (!listing.failed && listing.stdout === '') continue;

    const { failed, lastLines } =
      listing.failed || dryRun ? listing : await askEngine(engine, ['rmi', name], REMOVE_MS);
    if (!failed) return 'freed';
    reason ??= `${engine} failed. Remove it with "${engine} rmi ${name}".\n${lastLines}`;
  }
  return reason === null ? 'absent' : { name: `image ${name}`, reason };
}

/** Removes the images of runs that are being deleted. Call it while their attempts are still stored. */
export async function freeImages(
  runs: RunStore[],
  dryRun: boolean,
): Promise<{ freed: string[]; kept: Kept[] }> {
  const freed: string[] = [];
  const kept: Kept[] = [];

  for (const run of runs) {
    const engines = await enginesOf(run);
    if (engines.length === 0) continue;

    for await (const image of imagesOf(run)) {
      const result = await freeImage(image, engines, dryRun);
      if (result === 'freed') freed.push(image.name);
      else if (result !== 'absent') kept.push(result);
    }
  }
  return { freed, kept };
}
