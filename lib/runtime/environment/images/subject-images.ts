/** Images that are themselves what items are about, such as a Harbor task's. */
import { memoize } from 'es-toolkit';
import * as z from 'zod';
import { parseJson } from '../../../base/json.js';
import type { PlannedEnvironment, PlannedImage } from '../../../domain/environment.js';
import type { ImageSubject } from '../../../domain/item.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { askEngine, ImageUnavailable } from '../../sandbox/container/engine.js';
import { hashFiles } from '../../sandbox/snapshot.js';
import { listFolder } from '../../sandbox/subject-files.js';
import { BARE_ENVIRONMENT } from '../options.js';
import { builtImage, pulledImage, type FoundImage, type ImageBuilder } from './build.js';
import { equipImage } from './equip.js';

const OR_LEAVE_OUT = 'or leave the item out with --except.';

const settingsSchema = z.object({
  WorkingDir: z.string().nullish(),
  User: z.string().nullish(),
  Entrypoint: z.array(z.string()).nullish(),
});

export class SubjectImages {
  private readonly building = new Map<string, Promise<FoundImage>>();

  private readonly pulled = memoize((name: string) =>
    pulledImage(this.builder, name, `Check the name and that you are logged in, ${OR_LEAVE_OUT}`),
  );

  private readonly equipped = memoize(
    async (found: FoundImage) => {
      const inspecting = askEngine(this.builder.engine, [
        'image',
        'inspect',
        '--format',
        '{{json .Config}}',
        found.id,
      ]);
      const image = await this.addAgents(await equipImage(this.builder, this.storage, found, false));
      return { image, settings: settingsSchema.parse(parseJson((await inspecting).stdout)) };
    },
    { getCacheKey: ({ id }) => id },
  );

  /** A subject's environment. Each image is pulled, built and tried once, however many subjects have it. */
  readonly environmentOf = memoize(async (subject: ImageSubject): Promise<PlannedEnvironment> => {
    const { env, cpus, hasOpenNetwork, limits } = subject;
    const found = await this.find(subject);
    const { image, settings } = await this.equipped(found);

    const workplace = {
      workdir: subject.workdir ?? (settings.WorkingDir || '/'),
      imageUser: settings.User || 'root',
      user: subject.user,
      entrypoint: settings.Entrypoint ?? [],
      env,
      cpus,
      hasOpenNetwork,
    };
    return { ...BARE_ENVIRONMENT, limits, image: { ...image, name: subject.name, workplace } };
  });

  /** The subjects whose own image could not be pulled, so that it was built. */
  readonly rebuilt = new Set<string>();

  constructor(
    private readonly builder: ImageBuilder,
    private readonly storage: Storage,
    private readonly addAgents: (image: PlannedImage) => Promise<PlannedImage>,
  ) {}

  private async find(subject: ImageSubject): Promise<FoundImage> {
    const { image, build, name } = subject;
    if (!build) return this.pulled(image ?? name);
    if (image === undefined) return this.built(name, build);

    return this.pulled(image).catch((error: unknown) => {
      if (!(error instanceof ImageUnavailable)) throw error;
      this.rebuilt.add(name);
      return this.built(name, build);
    });
  }

  /** A stranger's Dockerfile never gets the host's own network, on which this machine's servers listen. */
  private async built(name: string, { context, hasNetwork }: NonNullable<ImageSubject['build']>) {
    const identity = hashFiles(await listFolder(context));
    const building =
      this.building.get(identity) ??
      builtImage(this.builder, {
        name,
        fix: hasNetwork
          ? `Correct its Dockerfile, ${OR_LEAVE_OUT}`
          : 'The build had no network. If it needs one, give --allow-network.',
        identity,
        network: hasNetwork ? [] : ['--network=none'],
        args: () => Promise.resolve([context]),
      });

    this.building.set(identity, building);
    return building;
  }
}
