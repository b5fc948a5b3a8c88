import { memoize, once } from 'es-toolkit';
import type { PlannedImage } from '../../../domain/environment.js';
import type { Project } from '../../../storage/project/project.js';
import type { Detected } from '../detect.js';
import type { FoundImage, ImageBuilder } from './build.js';
import { detectedImage } from './detected.js';
import { equipImage } from './equip.js';
import { namedImage } from './named.js';

export interface ReadyImage {
  image: PlannedImage;
  env: Record<string, string>;
  warnings: string[];
}

/** Gives the image for a snapshot, made ready once however many snapshots have it. `addAgents` finishes each. */
export function imageSupply(
  builder: ImageBuilder,
  project: Project,
  keyPaths: string[],
  addAgents: (image: PlannedImage) => Promise<PlannedImage>,
): (detected: Detected[]) => Promise<ReadyImage> {
  const named = once(() => namedImage(builder, project, keyPaths));
  const forDetected = memoize((detected: Detected[]) => detectedImage(builder, detected), {
    getCacheKey: (detected) => JSON.stringify(detected.map(({ image }) => image)),
  });
  const equipped = memoize(
    async (found: FoundImage) => addAgents(await equipImage(builder, project, found)),
    {
      getCacheKey: ({ id }) => id,
    },
  );

  return async (detected) => {
    const { image, env, warnings } = (await named()) ?? {
      image: await forDetected(detected),
      env: {},
      warnings: [],
    };
    return { image: await equipped(image), env, warnings };
  };
}
