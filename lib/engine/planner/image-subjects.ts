/** Subjects that are images. An arm adds only its set-up's files to them. */
import pLimit from 'p-limit';
import { allFinished } from '../../base/lists.js';
import type { ImageSubject, LoadedItems } from '../../domain/item.js';
import type { Environments } from '../../runtime/environment/environments.js';
import type { Project } from '../../storage/project/project.js';
import type { ResolvedArm } from './arms.js';

const AT_A_TIME = 4;

export function imageSubjects({ items, subjects }: LoadedItems): ImageSubject[] {
  return items.map(({ subject }) => subjects[subject]).filter((subject) => subject?.kind === 'image');
}

/** Pulls or builds the items' images, several at a time. */
export async function prepareImages(
  project: Project,
  loaded: LoadedItems,
  arms: ResolvedArm[],
  environments: Environments | undefined,
): Promise<void> {
  const subjects = imageSubjects(loaded);
  if (subjects.length === 0 || !environments) return;

  const indexing = arms.find(({ backends }) => Object.values(backends).some(({ build }) => build));
  if (indexing) {
    throw project.errorAt(
      ['arms', indexing.id],
      "its backend builds an index, and these items' files are only in their containers. Leave this arm out with --arms.",
    );
  }

  const limit = pLimit(AT_A_TIME);
  let hasFailed = false;
  const preparing = subjects.map((subject) =>
    limit(async () => {
      if (hasFailed) return;
      await environments.ofImage(subject).catch((error: unknown) => {
        hasFailed = true;
        throw error;
      });
    }),
  );
  await allFinished(preparing);
}
