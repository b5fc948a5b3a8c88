import type { Item } from '../../domain/item.js';
import { globMatcher } from '../../runtime/sandbox/exclusions.js';
import type { SubjectFile } from '../../runtime/sandbox/subject-files.js';
import type { Project } from '../../storage/project/project.js';

function evidencePath(entry: string): string {
  return entry.replace(/:\d+(-\d+)?$/, '').replace(/^\.?\/|\/$/g, '');
}

function holds(paths: ReadonlySet<string>, path: string): boolean {
  return paths.has(path) || [...paths].some((other) => other.startsWith(`${path}/`));
}

/** Whether any of an item's evidence is among `paths`. True for an item that names no evidence. */
export function hasEvidenceIn(item: Item, paths: ReadonlySet<string>): boolean {
  return item.evidence.length === 0 || item.evidence.some((entry) => holds(paths, evidencePath(entry)));
}

/** Refuses an exclusion that removes evidence, and warns of evidence that the subject does not have. */
export function checkEvidence(project: Project, items: Item[], files: SubjectFile[]): string[] {
  const paths = new Set(files.map(({ path }) => path));
  const exclusions = project.config.sandbox.exclude ?? [];

  return items.flatMap((item) => {
    const missing = item.evidence.map(evidencePath).filter((path) => !holds(paths, path));

    for (const path of missing) {
      const index = exclusions.findIndex((glob) => globMatcher([glob])(path));
      if (index < 0) continue;
      const problem = `this would remove ${path}, the evidence of question "${item.id}". Narrow the exclusion.`;
      throw project.errorAt(['sandbox', 'exclude', index], problem);
    }
    return [...new Set(missing)].map(
      (path) => `The evidence of "${item.id}", ${path}, is not in the snapshot.`,
    );
  });
}
